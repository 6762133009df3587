import type { Transaction } from '../../db/db.ts'
import { ownerIdOf, requireTarget } from '../../domain/access/access.ts'
import { exceptOfCopy } from '../../domain/calendar/check.ts'
import type { Changes } from '../../domain/changes.ts'
import { changedFields } from '../../domain/job/definition.ts'
import { createJob } from '../../domain/job/lifecycle.ts'
import type { Job } from '../../domain/model.ts'
import { checkEach, refuse, within } from '../../domain/refusal.ts'
import { requireInterval } from '../../domain/tenant/interval.ts'
import { requireRoomForJobs } from '../../domain/tenant/quotas.ts'
import { plural } from '../../domain/time.ts'
import { lockPrincipals } from '../../store/access/principals.ts'
import { attachCalendars } from '../../store/calendar/calendars.ts'
import { type Change, change } from '../../store/change.ts'
import { countLiveJobs, findJobs, findLiveJobsByKey } from '../../store/job/jobs.ts'
import { holdNamed, requireNamed } from '../../store/job/named.ts'
import { byId, distinct } from '../../store/tables.ts'
import { countLiveJobsOfTenants } from '../../store/tenant/usage.ts'
import { atHomeOf, type Caller, homeIdOf, lockHome, readManagedJob } from '../caller.ts'
import { idempotently, type Repeatable } from '../idempotently.ts'
import { checkValue } from '../inputs/hygiene.ts'
import { type JobInput, readJob } from '../inputs/job.ts'
import { targetReader } from '../inputs/target.ts'
import { requireWorkflowOf } from '../workflow/require-use.ts'

const MAX_JOBS_AT_ONCE = 1000
const DELETED_SINCE = 'A job that this idempotencyKey made has since been deleted.'

/** The agent's row lock makes the count exact under races. */
async function requireAgentQuota({ principal }: Caller, tx: Transaction, adding: number): Promise<void> {
  if (principal.role !== 'AGENT' || adding === 0) return
  const [{ maxLiveJobs } = principal] = await lockPrincipals(tx, [principal.id])
  if (maxLiveJobs === null || (await countLiveJobs(tx, principal.id)) + adding <= maxLiveJobs) return
  refuse(
    'QUOTA_EXCEEDED',
    `This agent may have ${plural(maxLiveJobs, 'live job')}. Cancel some, or ask an admin for more.`,
  )
}

/** Where a call's jobs stand in its input. */
type PathOf = (index: number) => string[]

async function requireTenantQuotas(caller: Caller, tx: Change, jobs: Job[], pathOf: PathOf): Promise<void> {
  const { added } = tx.changes.jobs
  const tenant = await lockHome(caller, tx)
  if (!tenant || added.size === 0) return
  requireRoomForJobs(tenant, (await countLiveJobsOfTenants(tx, [tenant.id]))[0] ?? 0, added.size)
  await checkEach(jobs, pathOf, (job) => added.has(job.id) && requireInterval(tenant, job, tx.now))
}

/** Runs `decide` once per idempotency key, and stores the jobs that it makes unless this is a dry run. */
function addJobs(
  caller: Caller,
  operation: string,
  input: Repeatable,
  pathOf: PathOf,
  decide: (tx: Transaction, changes: Changes) => Promise<Job[]>,
): Promise<Job[]> {
  return change(caller.db, operation, async (tx) => {
    let jobs: Job[] | undefined
    const ids = await idempotently(caller, tx, operation, input, async () => {
      const { changes } = tx
      jobs = await decide(tx, changes)
      await requireAgentQuota(caller, tx, changes.jobs.added.size)
      await requireTenantQuotas(caller, tx, jobs, pathOf)
      if (input.dryRun) tx.discard()
      return jobs.map(({ id }) => id)
    })
    if (jobs) return jobs
    const earlier = byId(await findJobs(tx, ids))
    return ids.map((id) => earlier.get(id) ?? refuse('NOT_FOUND', DELETED_SINCE, ['idempotencyKey']))
  })
}

/** For a new job, a zone that is left out and UTC are the same input. */
function withZone(job: JobInput): JobInput {
  const cron = job.schedule?.cron
  return cron ? { ...job, schedule: { cron: { timezone: 'UTC', ...cron } } } : job
}

/** Creates all the jobs or none. `pathOf` says where in the input each one stands. `made` lacks any that existed. */
export async function createJobs(
  caller: Caller,
  input: Repeatable & { jobs: JobInput[] },
  pathOf: PathOf,
): Promise<{ jobs: Job[]; made: Set<Job> }> {
  const { principal } = caller
  if (input.jobs.length > MAX_JOBS_AT_ONCE) {
    refuse('INVALID_INPUT', `jobs has more than ${plural(MAX_JOBS_AT_ONCE, 'item')}; send them in several calls.`, [
      'jobs',
    ])
  }
  const readTarget = targetReader(caller)
  const reading = input.jobs.map(async (job) => {
    checkValue(job)
    return readJob(caller, readTarget, job)
  })
  // Bad jobs are reported below, together with those that only the database can find fault with.
  const read = await Promise.allSettled(reading)
  const keys = distinct(read.map((each) => each.status === 'fulfilled' && each.value(caller.db.clock.now()).dedupeKey))

  const repeatable = { ...input, jobs: input.jobs.map(withZone) }
  const made = new Set<Job>()
  const jobs = await addJobs(caller, 'create', repeatable, pathOf, async (tx, changes) => {
    const holders = await findLiveJobsByKey(tx, { tenantId: homeIdOf(caller), ownerId: ownerIdOf(principal) }, keys)
    const byKey = new Map(holders.map((job) => [job.dedupeKey, job]))
    const definitions = read.map((each) => (each.status === 'fulfilled' ? each.value(tx.now) : undefined))
    await attachCalendars(tx, distinct(definitions), true)
    const checkNamed = await holdNamed(tx, homeIdOf(caller), distinct(definitions))
    return checkEach(reading, pathOf, async (pending, index) => {
      const definitionAt = await pending
      const definition = definitions[index] ?? definitionAt(tx.now)
      checkNamed(definition)
      const holder = byKey.get(definition.dedupeKey)
      if (holder) {
        const differences = changedFields(holder, definitionAt(tx.now, holder))
        if (differences.length === 0) return holder
        const other = changes.jobs.added.has(holder.id) ? 'An earlier job in this call' : `Job ${holder.id}`
        refuse('DUPLICATE_KEY', `${other} has this dedupeKey, and differs in ${differences.join(', ')}.`, ['dedupeKey'])
      }
      const job = createJob(changes, principal, definition, input.jobs[index]?.enabled === false ? 'PAUSED' : 'ACTIVE')
      changes.record(job, principal.id, 'CREATE', 'Created')
      if (job.dedupeKey) byKey.set(job.dedupeKey, job)
      made.add(job)
      return job
    })
  })
  return { jobs, made }
}

interface DuplicateInput extends Repeatable {
  id: string
  patch?: JobInput | null
  dueNow?: boolean | null
}

const onceAt = (now: Date) =>
  ({ schedule: { kind: 'once', runAt: +now }, except: null, maxRuns: null, expiresAt: null }) as const

export async function duplicateJob(given: Caller, input: DuplicateInput): Promise<Job | undefined> {
  const { patch, dueNow } = input
  const original = await readManagedJob(given, input.id)
  const caller = await atHomeOf(given, original)
  requireTarget(caller.principal, original.target, ['id'])
  await requireWorkflowOf(caller, caller.db, original)
  if (patch?.dedupeKey) refuse('INVALID_INPUT', 'A copy has no dedupeKey.', ['patch', 'dedupeKey'])
  const patched = patch && (await within(['patch'], () => readJob(caller, targetReader(caller), patch, original)))
  const [copy] = await addJobs(
    caller,
    'duplicate',
    input,
    () => [],
    async (tx, changes) => {
      const definition = { ...(patched?.(tx.now) ?? original), ...(dueNow && onceAt(tx.now)), dedupeKey: null }
      await attachCalendars(tx, [definition], true)
      await requireNamed(tx, original.tenantId, definition)
      if (!patch?.except) definition.except = exceptOfCopy(definition)
      const job = createJob(changes, caller.principal, definition, dueNow ? 'ACTIVE' : 'DRAFT')
      changes.record(job, caller.principal.id, 'DUPLICATE', `Duplicated from ${original.id}`)
      return [job]
    },
  )
  return copy
}
