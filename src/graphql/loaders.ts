import DataLoader from 'dataloader'
import type { Db } from '../db/db.ts'
import { maySee } from '../domain/access/access.ts'
import type { Fire, Job, Principal } from '../domain/model.ts'
import { refuse } from '../domain/refusal.ts'
import { readSchedulerState, type SchedulerState } from '../store/cluster/cluster.ts'
import { findCurrentJobs, findJobs, findOutlines } from '../store/job/jobs.ts'
import { belongsToJob, belongsToLineage, fireListing } from '../store/listings.ts'
import { type Listing, readSlices, type Slice } from '../store/pages.ts'
import {
  findConfirmations,
  findFires,
  findMessages,
  findNotifications,
  findPrincipals,
  findRuns,
  findWorkflows,
} from '../store/rows.ts'
import { inOrder } from '../store/tables.ts'
import { findAgentSigns } from '../store/task/claims.ts'
import { findNextAttempts, findOldestOpenFires } from '../store/task/tasks.ts'

const RECENT_FIRES = 20

/**
 * Gathers the reads of one operation into one statement per kind, whatever the number of rows.
 * Nothing is cached: a subscription or a second mutation must not see what an earlier read saw.
 */
export class Loaders {
  readonly #batches = new Map<string, DataLoader<string, unknown>>()
  #scheduler?: Promise<SchedulerState>

  constructor(
    private readonly db: Db,
    private readonly viewer: Principal,
  ) {}

  /** Loads `key` together with all others asked for under the same `name` in this turn. */
  batched<T>(name: string, key: string, find: (keys: readonly string[]) => Promise<T[]>): Promise<T> {
    const loader = this.#batches.get(name) ?? new DataLoader(find, { cache: false })
    this.#batches.set(name, loader)
    return loader.load(key) as Promise<T>
  }

  #byId<T extends { id: string }>(
    name: string,
    find: (ids: readonly string[]) => Promise<T[]>,
    keyOf?: (row: T) => string,
  ) {
    const batch = inOrder(find, keyOf)
    return (id: string | null | undefined): Promise<T | null> =>
      id ? this.batched(name, id, batch) : Promise.resolve(null)
  }

  job = this.#byId('job', (ids) => findJobs(this.db, ids))
  currentJob = this.#byId(
    'current',
    (ids) => findCurrentJobs(this.db, ids),
    (job) => job.lineageId,
  )
  outline = this.#byId('outline', (ids) => findOutlines(this.db, ids))
  fire = this.#byId('fire', (ids) => findFires(this.db, ids))
  run = this.#byId('run', (ids) => findRuns(this.db, ids))
  workflow = this.#byId('workflow', (ids) => findWorkflows(this.db, ids))
  principal = this.#byId('principal', (ids) => findPrincipals(this.db, ids))
  confirmation = this.#byId('confirmation', (ids) => findConfirmations(this.db, ids))
  oldestOpenFire = this.#byId(
    'oldest',
    (ids) => findOldestOpenFires(this.db, ids),
    (fire) => fire.lineageId,
  )
  agentSigns = this.#byId('signs', (ids) => findAgentSigns(this.db, ids))
  nextAttempt = this.#byId('attempt', (ids) => findNextAttempts(this.db, ids))
  message = this.#byId('message', (ids) => findMessages(this.db, ids))
  notification = this.#byId('notification', (ids) => findNotifications(this.db, ids))
  channel = this.#byId('channel', (ids) => this.db.prisma.channel.findMany({ where: { id: { in: [...ids] } } }))

  /** A slice of a listing for a lineage or, with `ownOnly`, for one job. `name` must tell apart listings that differ. */
  sliceOfJob<Row>(name: string, id: string, listing: Listing, slice: Slice, ownOnly = false): Promise<Row[]> {
    return this.batched(name + JSON.stringify(slice), id, (ids) =>
      readSlices<Row>(this.db, listing, slice, ownOnly ? belongsToJob : belongsToLineage, ids),
    )
  }

  recentFires({ lineageId }: Job, limit = RECENT_FIRES): Promise<Fire[]> {
    return this.sliceOfJob('recent', lineageId, fireListing(this.viewer, {}), { end: 'newest', limit })
  }

  /** Leaves out the fires that were made while the clock ran ahead, unless there are no others. */
  async firesUntil(job: Job, until: Date): Promise<Fire[]> {
    const slice = { end: 'newest', limit: RECENT_FIRES } as const
    const fires = await this.sliceOfJob<Fire>(
      `until ${+until}`,
      job.lineageId,
      fireListing(this.viewer, { until }),
      slice,
    )
    return fires.length > 0 ? fires : this.recentFires(job)
  }

  async current(job: Job): Promise<Job> {
    return job.replacedById ? required(this.currentJob(job.lineageId)) : job
  }

  scheduler(): Promise<SchedulerState> {
    this.#scheduler ??= readSchedulerState(this.db).finally(() => {
      this.#scheduler = undefined
    })
    return this.#scheduler
  }

  async sees(lineageId: string): Promise<boolean> {
    if (this.viewer.role !== 'AGENT') return true
    const current = await this.outline(lineageId)
    return current !== null && maySee(this.viewer, current)
  }

  /** To an agent, what belongs to a job without a grant does not exist. */
  async visible<T extends { lineageId: string }>(loading: Promise<T | null>): Promise<T | null> {
    const row = await loading
    return row && (await this.sees(row.lineageId)) ? row : null
  }
}

/** For links that cannot be null. Only retention, between two reads, can break one. */
export async function required<T>(loading: Promise<T | null>): Promise<T> {
  return (await loading) ?? refuse('NOT_FOUND', 'This is no longer kept.')
}
