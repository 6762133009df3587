import type { Transaction } from '../db/db.ts'
import { nameIn } from '../domain/access/scope.ts'
import { announceBackfill, countIfEnded, finishIfDone, stopBackfill } from '../domain/backfill/backfill.ts'
import { checkSpan, countOccurrences, countToRun, type Survey } from '../domain/backfill/request.ts'
import { stopWork } from '../domain/fire/stop.ts'
import { newId } from '../domain/ids.ts'
import type { Proposal } from '../domain/job/confirmation.ts'
import { requireState, requireVersion } from '../domain/job/status.ts'
import type { Backfill, BackfillSpan, Confirmation, Job } from '../domain/model.ts'
import { found, refuse, refuseAsDrift } from '../domain/refusal.ts'
import { DAY, later, plural } from '../domain/time.ts'
import { findKeptSince, findRunningBackfill, findSuccesses } from '../store/backfill/backfills.ts'
import { change } from '../store/change.ts'
import { lockJobs } from '../store/job/jobs.ts'
import { findBackfills } from '../store/rows.ts'
import { lockUntriedTasks } from '../store/task/tasks.ts'
import { loadOpenWork } from '../store/task/work.ts'
import { type Caller, lockManagedJob, managed } from './caller.ts'

export interface SpanInput {
  from: Date
  until: Date
  concurrency: number | null
  rerun: boolean | null
}

async function lockIdleJob(caller: Caller, tx: Transaction, id: string, expectedVersion: number): Promise<Job> {
  const job = await lockManagedJob(caller, tx, id)
  requireVersion(job, expectedVersion)
  requireState('BACKFILL', job)
  const running = await findRunningBackfill(tx, job)
  if (running) refuse('JOB_FIRING', `The job is being backfilled, by ${running.id}. Wait for that, or stop it.`, ['id'])
  return job
}

async function survey(
  { settings }: Caller,
  tx: Transaction,
  job: Job,
  span: BackfillSpan,
  id: string,
): Promise<Survey> {
  const occurrences = countOccurrences(job, span)
  if (span.rerun) return { request: { ...span, id, total: occurrences }, occurrences, keptSince: null }
  const total = countToRun(job, occurrences, await findSuccesses(tx, job, span))
  const keep = { since: later(tx.now, -settings.keepFiresDays * DAY), newest: Math.max(1, settings.keepSuccesses) }
  const kept = await findKeptSince(tx, job, keep)
  return { request: { ...span, id, total }, occurrences, keptSince: kept && +kept > span.from ? kept : null }
}

export async function proposeBackfill(
  caller: Caller,
  tx: Transaction,
  jobId: string,
  expectedVersion: number,
  { from, until, concurrency, rerun }: Partial<SpanInput>,
): Promise<Proposal> {
  const job = await lockIdleJob(caller, tx, jobId, expectedVersion)
  const asked = { from: Number(from), until: Number(until), concurrency: concurrency ?? 1, rerun: rerun ?? false }
  const span = checkSpan(job, asked, tx.now)
  return { action: 'BACKFILL', job, expectedVersion, survey: await survey(caller, tx, job, span, newId('Backfill')) }
}

/** Approval never starts more than the person was shown. */
export async function proposeBackfillAgain(caller: Caller, tx: Transaction, asked: Confirmation): Promise<Proposal> {
  const { cronJobId, expectedVersion } = asked
  const request = found(asked.backfill, 'backfill')
  const job = await lockIdleJob(caller, tx, cronJobId, expectedVersion)
  const fresh = await survey(caller, tx, job, request, request.id)
  if (fresh.request.total > request.total) {
    refuseAsDrift(job, `This would now run ${plural(fresh.request.total, 'occurrence')}. Request it again.`, ['id'])
  }
  return { action: 'BACKFILL', job, expectedVersion, survey: fresh }
}

/** Calls off the fires that nobody has tried yet, as a pause does. Stopping one that has ended changes nothing. */
export function stop(caller: Caller, id: string): Promise<Backfill> {
  return change(caller.db, 'stop backfill', async (tx) => {
    const read = async () => found((await findBackfills(tx, [id]))[0], 'backfill')
    const [locked] = await lockJobs(tx, [(await read()).lineageId])
    const job = managed(caller, 'backfill', locked, locked)
    const backfill = await read()
    if (backfill.status !== 'RUNNING') return backfill
    const { changes } = tx
    stopBackfill(backfill, `Stopped by ${nameIn(job, caller.principal)}.`)
    const untried = (await lockUntriedTasks(tx, [job])).filter((task) => task.backfillId === id && task.kind === 'FIRE')
    for (const work of await loadOpenWork(tx, [job], untried)) {
      stopWork(changes, work)
      countIfEnded(changes, backfill, work)
    }
    finishIfDone(changes, backfill, job)
    changes.backfills.change(backfill)
    announceBackfill(changes, backfill)
    const span = `from ${backfill.from.toISOString()} up to ${backfill.until.toISOString()}`
    changes.record(job, caller.principal.id, 'STOP_BACKFILL', `Stopped the backfill ${span}`)
    return backfill
  })
}
