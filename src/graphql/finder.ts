import type { Sql } from '../db/db.ts'
import { coversAllJobs, coversJob, coversOwner, type Scope } from '../domain/access/scope.ts'
import type { LoadedCalendar } from '../domain/calendar/calendar.ts'
import type { Period, Sum } from '../domain/fire/statistics.ts'
import type { Calendar, Channel, Fire, Job, Workflow } from '../domain/model.ts'
import { MINUTE } from '../domain/time.ts'
import { countBrokenChannels } from '../store/alert/pushes.ts'
import { findCalendarByName } from '../store/calendar/calendars.ts'
import { readAdminDigest, readCluster, readSchedulerState, type SchedulerState } from '../store/cluster/cluster.ts'
import { sumEverything, sumLineages } from '../store/fire/statistics.ts'
import { findCurrentJobs, findLiveJobsByKey, findNewestJobByKey, findOutlines } from '../store/job/jobs.ts'
import { belongsToJob, belongsToLineage, channelListing, fireListing, idListing } from '../store/listings.ts'
import { countRows, type Listing, readRows, readSlice, readSlices, type Slice } from '../store/pages.ts'
import { coversTable, type ScopedTable } from '../store/scope.ts'
import { findOldestOpenFires } from '../store/task/tasks.ts'
import { findWorkflowByName } from '../store/workflow/workflows.ts'
import type { Batches, Loaders } from './loaders.ts'

export type { Listing, SchedulerState, Slice }

export const RECENT_FIRES = 20

type Id = string | null | undefined

/** Reads for one caller. What lies outside the caller's scope does not exist: it is null, unlisted and uncounted. */
export class Finder {
  #scheduler?: Promise<SchedulerState>

  constructor(
    private readonly sql: Sql,
    private readonly scope: Scope,
    private readonly batches: Batches,
    private readonly load: Loaders,
  ) {}

  /** A scope that covers the whole table shares the statement of the links. */
  #byId<Row extends { id: string }>(table: ScopedTable, id: Id, link?: (id: Id) => Promise<Row | null>) {
    if (link && coversTable(this.scope, table)) return link(id)
    return this.batches.row(table, id, (ids) => readRows<Row>(this.sql, this.scope, idListing(table, ids)))
  }

  job = (id: Id) => this.#byId('CronJob', id, this.load.job)
  fire = (id: Id) => this.#byId('Fire', id, this.load.fire)
  run = (id: Id) => this.#byId('WorkflowRun', id, this.load.run)
  workflow = (id: Id) => this.#byId('Workflow', id, this.load.workflow)
  principal = (id: Id) => this.#byId('Principal', id, this.load.principal)
  confirmation = (id: Id) => this.#byId('Confirmation', id, this.load.confirmation)
  message = (id: Id) => this.#byId('Message', id, this.load.message)
  notification = (id: Id) => this.#byId('Notification', id, this.load.notification)
  calendar = (id: Id) => this.#byId<Calendar>('Calendar', id)
  channel = (id: Id) => this.#byId<Channel>('Channel', id)

  #covered<Current extends Pick<Job, 'readers' | 'tenantId'>>(jobs: Current[]): Current[] {
    return jobs.filter((job) => coversJob(this.scope, job))
  }

  /** The current labels of a lineage, by its id or that of any of its jobs. */
  outline(id: string) {
    return this.batches.row('outline', id, async (ids) => this.#covered(await findOutlines(this.sql, ids)))
  }

  currentJob(lineageId: string): Promise<Job | null> {
    const read = async (ids: readonly string[]) => this.#covered(await findCurrentJobs(this.sql, ids))
    return this.batches.row('current', lineageId, read, (job) => job.lineageId)
  }

  async newestVersionOf(job: Job): Promise<Job | null> {
    return job.replacedById ? this.currentJob(job.lineageId) : job
  }

  /** The live job with this key or, with `orEnded`, else the newest that has ended. */
  async jobByKey(ownerId: string, key: string, orEnded: boolean): Promise<Job | null> {
    const owner = { tenantId: this.scope.tenantId, ownerId }
    const [live] = await findLiveJobsByKey(this.sql, owner, [key])
    const job = live ?? (orEnded ? await findNewestJobByKey(this.sql, owner, key) : null)
    return job && coversJob(this.scope, job) ? job : null
  }

  async workflowByName(name: string): Promise<Workflow | undefined> {
    return this.scope.workflows ? findWorkflowByName(this.sql, this.scope.tenantId, name) : undefined
  }

  /** The tenant in which the caller's names are looked up. */
  get homeId(): string | null {
    return this.scope.tenantId
  }

  async loadedCalendars(ids: string[]): Promise<LoadedCalendar[]> {
    const calendars = await Promise.all(ids.map(this.load.calendar))
    return calendars.flatMap((calendar) => (calendar && coversOwner(this.scope, calendar) ? calendar : []))
  }

  calendarByName(name: string): Promise<Calendar | undefined> {
    return findCalendarByName(this.sql, this.homeId, name)
  }

  channels(): Promise<Channel[]> {
    return readRows(this.sql, this.scope, channelListing, 'name')
  }

  slice<Row>(listing: Listing, slice: Slice): Promise<Row[]> {
    return readSlice(this.sql, this.scope, listing, slice)
  }

  count(listing: Listing): Promise<number> {
    return countRows(this.sql, this.scope, listing)
  }

  /** A slice of a listing for a lineage or, with `ownOnly`, for one job. `name` must tell apart listings that differ. */
  sliceOfJob<Row>(name: string, id: string, listing: Listing, slice: Slice, ownOnly = false): Promise<Row[]> {
    return this.batches.load(name + JSON.stringify(slice), id, (ids) =>
      readSlices<Row>(this.sql, this.scope, listing, slice, ownOnly ? belongsToJob : belongsToLineage, ids),
    )
  }

  /** The newest fires. Those that were made while the clock ran ahead are left out, unless there are no others. */
  async recentFires({ lineageId, lastScheduledFor }: Job, now: Date, limit = RECENT_FIRES): Promise<Fire[]> {
    const read = (until?: Date) =>
      this.sliceOfJob<Fire>(`recent ${until?.getTime()}`, lineageId, fireListing({ until }), { end: 'newest', limit })
    const past = lastScheduledFor && +lastScheduledFor - +now > MINUTE ? await read(now) : []
    return past.length > 0 ? past : read()
  }

  async oldestOpenFire(lineageId: string): Promise<Fire | null> {
    if (!coversAllJobs(this.scope) && !(await this.outline(lineageId))) return null
    const read = (ids: readonly string[]) => findOldestOpenFires(this.sql, ids)
    return this.batches.row('oldest', lineageId, read, (fire) => fire.lineageId)
  }

  sums(period: Period): Promise<Sum[]> {
    return sumEverything(this.sql, this.scope, period)
  }

  sumsOfLineage(lineageId: string, period: Period): Promise<Sum[]> {
    return this.batches.load(JSON.stringify(period), lineageId, async (ids) => {
      const byLineage = new Map(ids.map((id): [string, Sum[]] => [id, []]))
      for (const sum of await sumLineages(this.sql, this.scope, period, ids)) byLineage.get(sum.lineageId)?.push(sum)
      return ids.map((id) => byLineage.get(id) ?? [])
    })
  }

  /** A broken channel concerns all jobs, so it counts for those who see them all. */
  async brokenChannels(): Promise<number> {
    return coversAllJobs(this.scope) ? countBrokenChannels(this.sql) : 0
  }

  // The rest belongs to the service as a whole, so the `access` of its fields alone says who may read it.

  scheduler(): Promise<SchedulerState> {
    this.#scheduler ??= readSchedulerState(this.sql).finally(() => {
      this.#scheduler = undefined
    })
    return this.#scheduler
  }

  async signingSecret(): Promise<string> {
    return (await readCluster(this.sql)).signingSecret
  }

  adminDigest(): Promise<string> {
    return readAdminDigest(this.sql)
  }
}
