import DataLoader from 'dataloader'
import type { Sql } from '../db/db.ts'
import { type LinkId, type Scope, seenIn } from '../domain/access/scope.ts'
import type { Fire, Job, Owned, Run, RunStep, Try } from '../domain/model.ts'
import { refuse } from '../domain/refusal.ts'
import { loadCalendars } from '../store/calendar/calendars.ts'
import { findJobs } from '../store/job/jobs.ts'
import { measurePools } from '../store/pool/pools.ts'
import {
  findBackfills,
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
import { findNextAttempts } from '../store/task/tasks.ts'
import { findTries } from '../store/task/tries.ts'
import { findWaits } from '../store/task/waits.ts'
import { findTenants } from '../store/tenant/tenants.ts'
import { findSteps } from '../store/workflow/steps.ts'

/**
 * Gathers the reads of one operation into one statement per kind, whatever the number of rows.
 * Nothing is cached: a subscription or a second mutation must not see what an earlier read saw.
 */
export class Batches {
  readonly #loaders = new Map<string, DataLoader<string, unknown>>()

  /** Loads `key` together with all others asked for under the same `name` in this turn. */
  load<T>(name: string, key: string, read: (keys: readonly string[]) => Promise<T[]>): Promise<T> {
    const loader = this.#loaders.get(name) ?? new DataLoader(read, { cache: false })
    this.#loaders.set(name, loader)
    return loader.load(key) as Promise<T>
  }

  /** The row with this key, which by default is its id. */
  row<T extends { id: string }>(
    name: string,
    key: string | null | undefined,
    read: (keys: readonly string[]) => Promise<T[]>,
    keyOf?: (row: T) => string,
  ): Promise<T | null> {
    return key ? this.load(name, key, inOrder(read, keyOf)) : Promise.resolve(null)
  }
}

/**
 * Follows a link from a row that the caller has to what belongs with that row, such as a fire's own job or a job's
 * author. Whoever has the row may see these, so an id from a request does not compile here. That, and a link which
 * leads on to other fires or versions, goes through the `Finder`.
 */
export class Loaders {
  constructor(
    private readonly sql: Sql,
    private readonly scope: Scope,
    private readonly batches: Batches,
  ) {}

  /** No link leads from one tenant to another. Should a fault ever make one, it ends here. */
  #link<T extends { id: string } & Partial<Owned>>(
    name: string,
    find: (sql: Sql, ids: readonly string[]) => Promise<T[]>,
  ) {
    const isNear = ({ tenantId }: T) => !tenantId || !this.scope.tenantId || tenantId === this.scope.tenantId
    const read = async (ids: readonly string[]) => (await find(this.sql, ids)).filter(isNear)
    return (id: LinkId | null | undefined) => this.batches.row(name, id, read)
  }

  /** Jobs to fall back on, for a reply that must not fail should one of them be deleted before it is written. */
  readonly spareJobs = new Map<string | null | undefined, Job>()
  readonly #job = this.#link('job', findJobs)
  job = async (id: LinkId | null | undefined) => (await this.#job(id)) ?? this.spareJobs.get(id) ?? null

  fire = this.#link('fire', findFires)
  run = this.#link('run', findRuns)
  workflow = this.#link('workflow', findWorkflows)
  tenant = this.#link('tenant', findTenants)
  backfill = this.#link('backfill', findBackfills)
  confirmation = this.#link('confirmation', findConfirmations)
  message = this.#link('message', findMessages)
  notification = this.#link('notification', findNotifications)
  calendar = this.#link('calendar', loadCalendars)
  agentSigns = this.#link('signs', findAgentSigns)
  nextAttempt = this.#link('attempt', findNextAttempts)
  poolLoad = this.#link('pool load', measurePools)
  wait = this.#link('wait', findWaits)

  readonly #principal = this.#link('principal', findPrincipals)
  principal = (id: LinkId | null | undefined) => this.#principal(id).then((row) => row && seenIn(this.scope, row))

  tries({ id }: Fire | RunStep): Promise<Try[]> {
    return this.batches.load('tries', id, (ids) => findTries(this.sql, ids))
  }

  async steps(run: Run | null): Promise<RunStep[]> {
    return run ? this.batches.load('steps', run.id, (ids) => findSteps(this.sql, ids)) : []
  }
}

/** For links that cannot be null. Only a deletion, between two reads, can break one. */
export async function required<T>(loading: Promise<T | null>): Promise<T> {
  return (await loading) ?? refuse('NOT_FOUND', 'This is no longer kept.')
}
