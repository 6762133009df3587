import type { Sql } from '../db/db.ts'
import { coversAllJobs, coversJob, coversOwner, type Scope } from '../domain/access/scope.ts'
import type { LoadedCalendar } from '../domain/calendar/calendar.ts'
import type { Period, Sum } from '../domain/fire/statistics.ts'
import { typeOfId } from '../domain/ids.ts'
import type {
  Calendar,
  Channel,
  Fire,
  Incident,
  Job,
  Mute,
  Pool,
  Principal,
  Quotas,
  Tenant,
  Workflow,
} from '../domain/model.ts'
import { DEFAULT_QUOTAS } from '../domain/tenant/quotas.ts'
import type { UsagePeriod, UsageSum } from '../domain/tenant/usage.ts'
import { MINUTE } from '../domain/time.ts'
import { findMutesOfLineages } from '../store/alert/incidents.ts'
import { countBrokenChannels } from '../store/alert/pushes.ts'
import { findCalendarByName } from '../store/calendar/calendars.ts'
import { readAdminDigest, readCluster, readSchedulerState, type SchedulerState } from '../store/cluster/cluster.ts'
import { type FileEntry, findFileEntries } from '../store/file/entries.ts'
import { sumEverything, sumLineages } from '../store/fire/statistics.ts'
import { findCurrentJobs, findLiveJobsByKey, findNewestJobByKey, findOutlines } from '../store/job/jobs.ts'
import { countLabels, type LabelCount } from '../store/job/labels.ts'
import {
  belongsToJob,
  belongsToLineage,
  channelListing,
  fireListing,
  idListing,
  poolListing,
  sharedAgentListing,
  tenantListing,
} from '../store/listings.ts'
import { type LogPage, type LogSelection, type LogSlice, readChunks } from '../store/log/chunks.ts'
import {
  countEach,
  countRows,
  type Listing,
  type Place,
  readRows,
  readSlice,
  readSlices,
  type Slice,
} from '../store/pages.ts'
import { findPoolByName } from '../store/pool/pools.ts'
import { coversTable, type ScopedTable } from '../store/scope.ts'
import { findClaimedFires } from '../store/task/claims.ts'
import { findOldestOpenFires } from '../store/task/tasks.ts'
import { readDefaultQuotas } from '../store/tenant/tenants.ts'
import { countLiveJobsOfTenants, sumUsage } from '../store/tenant/usage.ts'
import { readViewDigest } from '../store/view-digest.ts'
import { findWorkflowByName } from '../store/workflow/workflows.ts'
import { type Batches, type Loaders, required } from './loaders.ts'

export type { FileEntry, LabelCount, Listing, LogPage, Place, SchedulerState, Slice }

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
  run = (id: Id) => this.#byId('WorkflowRun', id, this.load.run)
  workflow = (id: Id) => this.#byId('Workflow', id, this.load.workflow)
  principal = (id: Id) => this.#byId('Principal', id, this.load.principal)
  backfill = (id: Id) => this.#byId('Backfill', id, this.load.backfill)
  confirmation = (id: Id) => this.#byId('Confirmation', id, this.load.confirmation)
  message = (id: Id) => this.#byId('Message', id, this.load.message)
  notification = (id: Id) => this.#byId('Notification', id, this.load.notification)
  calendar = (id: Id) => this.#byId<Calendar>('Calendar', id)
  channel = (id: Id) => this.#byId<Channel>('Channel', id)
  pool = (id: Id) => this.#byId<Pool>('Pool', id)
  incident = (id: Id) => this.#byId<Incident>('Incident', id)
  mute = (id: Id) => this.#byId<Mute>('Mute', id)
  tenant = (id: Id) => this.#byId<Tenant>('Tenant', id)

  /** Of the tenants' fires, an agent of the service sees those that it has claimed. */
  async fire(id: Id): Promise<Fire | null> {
    const { agentId, tenantId } = this.scope
    const fire = await this.#byId('Fire', id, this.load.fire)
    if (fire || tenantId || !agentId) return fire
    return this.batches.row('claimed', id, (ids) => findClaimedFires(this.sql, agentId, ids))
  }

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

  poolByName(name: string): Promise<Pool | undefined> {
    return findPoolByName(this.sql, this.homeId, name)
  }

  pools(): Promise<Pool[]> {
    return readRows(this.sql, this.scope, poolListing(this.homeId), 'line')
  }

  fileEntries(): Promise<FileEntry[]> {
    return findFileEntries(this.sql, this.scope)
  }

  async tenantByKey(key: string): Promise<Tenant | undefined> {
    return (await readRows<Tenant>(this.sql, this.scope, tenantListing({ key })))[0]
  }

  sharedAgents(): Promise<Principal[]> {
    return readRows(this.sql, this.scope, sharedAgentListing, 'name')
  }

  /** A tenant's sums are for those who see all its jobs, or would inside it. */
  #seesAllOf({ id }: Tenant): boolean {
    return this.scope.operator || (this.scope.tenantId === id && this.scope.agentId === null)
  }

  async liveJobsOf(tenant: Tenant): Promise<number | null> {
    if (!this.#seesAllOf(tenant)) return null
    return this.batches.load('live jobs', tenant.id, (ids) => countLiveJobsOfTenants(this.sql, ids))
  }

  async usageOf(tenant: Tenant, period: UsagePeriod): Promise<UsageSum[] | null> {
    if (!this.#seesAllOf(tenant)) return null
    return this.batches.load(`usage ${JSON.stringify(period)}`, tenant.id, (ids) => sumUsage(this.sql, ids, period))
  }

  /** An agent sees only the mutes of single jobs. */
  async muteOf(lineageId: string): Promise<Mute | null> {
    const read = (ids: readonly string[]) => findMutesOfLineages(this.sql, ids)
    return this.mute((await this.batches.row('mute of', lineageId, read, ({ of }) => of))?.id)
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

  countOfJob(name: string, id: string, listing: Listing, ownOnly: boolean): Promise<number> {
    return this.batches.load(`count ${name}`, id, (ids) =>
      countEach(this.sql, this.scope, listing, ownOnly ? belongsToJob : belongsToLineage, ids),
    )
  }

  labels(jobs: Listing, search: string, limit: number) {
    return countLabels(this.sql, this.scope, jobs, search, limit)
  }

  /** The newest fires. Those that were made while the clock ran ahead are left out, unless there are no others. */
  async recentFires({ lineageId, lastScheduledFor }: Job, now: Date, limit = RECENT_FIRES): Promise<Fire[]> {
    const read = (until?: Date) =>
      this.sliceOfJob<Fire>(`recent ${until?.getTime()}`, lineageId, fireListing({ until }), { end: 'newest', limit })
    const past = lastScheduledFor && +lastScheduledFor - +now > MINUTE ? await read(now) : []
    return past.length > 0 ? past : read()
  }

  newestFinishedFire({ lineageId }: Job): Promise<Fire[]> {
    return this.sliceOfJob<Fire>('finished', lineageId, fireListing({ status: ['FINISHED'] }), {
      end: 'newest',
      limit: 1,
    })
  }

  async oldestOpenFire(lineageId: string): Promise<Fire | null> {
    if (!coversAllJobs(this.scope) && !(await this.outline(lineageId))) return null
    const read = (ids: readonly string[]) => findOldestOpenFires(this.sql, ids)
    return this.batches.row('oldest', lineageId, read, (fire) => fire.lineageId)
  }

  /** Whose logs the id of a fire or a job stands for. */
  async logOwner(id: string): Promise<LogSelection | null> {
    const isFire = typeOfId(id) === 'Fire'
    const row = await (isFire ? this.fire(id) : this.outline(id))
    return row && { lineageId: row.lineageId, fireId: isFire ? id : undefined }
  }

  /** The selection comes from `logOwner`. */
  log(selection: LogSelection, slice: LogSlice): Promise<LogPage> {
    return readChunks(this.sql, selection, slice)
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

  /** A broken channel concerns all its owner's jobs, so it counts for those who see them all. */
  async brokenChannels(): Promise<number> {
    return this.scope.agentId === null ? countBrokenChannels(this.sql, this.scope.tenantId) : 0
  }

  // The rest belongs to the reader's home, or to the service as a whole, so a field's `access` alone guards it.

  scheduler(): Promise<SchedulerState> {
    this.#scheduler ??= readSchedulerState(this.sql).finally(() => {
      this.#scheduler = undefined
    })
    return this.#scheduler
  }

  async signingSecret(): Promise<string> {
    const { tenantId } = this.scope
    return (await (tenantId ? required(this.load.tenant(tenantId)) : readCluster(this.sql))).signingSecret
  }

  async tenantDefaults(): Promise<Quotas> {
    return { ...DEFAULT_QUOTAS, ...(await readDefaultQuotas(this.sql)) }
  }

  viewDigest(now: Date): Promise<string> {
    return readViewDigest(this.sql, this.scope, now)
  }

  adminDigest(): Promise<string> {
    return readAdminDigest(this.sql, this.scope.tenantId)
  }
}
