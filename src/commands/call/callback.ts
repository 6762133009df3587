import type { Db } from '../../db/db.ts'
import type { CallbackAddress } from '../../domain/access/secret-urls.ts'
import { type Call, noteCall } from '../../domain/call/call.ts'
import { awaitCallback, roundOf } from '../../domain/call/callback.ts'
import { markDelivered } from '../../domain/fire/fire.ts'
import { succeeded } from '../../domain/fire/results.ts'
import { finishWork } from '../../domain/fire/stop.ts'
import type { OpenWork, Result, Work } from '../../domain/model.ts'
import { mayRunLate, recordLateResult } from '../../domain/task/late-run.ts'
import { progressOf } from '../../domain/task/task.ts'
import type { Change } from '../../store/change.ts'
import { reportOn } from '../task/report-batches.ts'
import { callOffRetry, hasRoomAgain, hearAgain } from '../task/report-run.ts'
import { resultOfCall } from './result.ts'

/** What became of a call. `stopped` and `outdated` tell the caller that its work is no longer wanted. */
export type Heard = 'taken' | 'stopped' | 'outdated'

const saysNothingNew = (report: Result, known: Result) =>
  report.status === known.status && (known.call === 'REPORTED' || succeeded(known))

async function takeEnd(tx: Change, work: Work, result: Result): Promise<Heard> {
  const progress = progressOf(work)
  if (!progress.result) {
    if (!work.step && !work.fire.deliveredAt) markDelivered(work.fire, tx.now)
    finishWork(tx.changes, work, result)
  } else if (!progress.lateResult && !saysNothingNew(result, progress.result)) {
    recordLateResult(tx.changes, work, result)
    if (succeeded(result)) await callOffRetry(tx, work)
  }
  return 'taken'
}

async function takeProgress(tx: Change, work: Work, call: Call): Promise<Heard> {
  const { result, lateRun, lateResult } = progressOf(work)
  if (!lateResult && (result?.reason === 'CANCELLED' || lateRun === 'ENDED')) return 'stopped'
  if (result && !mayRunLate(work)) return 'taken'
  if (result && !lateRun) {
    if (!(await hasRoomAgain(tx, work))) return 'stopped'
    await hearAgain(tx, work)
  }
  // The reply was lost, but the receiver is at work, so no other try is needed.
  if (work.task?.state === 'READY' || work.task?.state === 'WAITING') awaitCallback(tx.changes, work as OpenWork)
  noteCall(tx.changes, work, call)
  return 'taken'
}

/** Gives undefined if the fire is no longer kept. A call may come before the reply to its request, twice, or late. */
export function takeCallback(db: Db, { id, round }: CallbackAddress, call: Call): Promise<Heard | undefined> {
  const report = (tx: Change, work: Work) => {
    if (round !== roundOf(work)) return 'outdated'
    // A node that still waits for the reply remembers these rows.
    if (work.task?.state === 'SENDING') tx.changes.touch(work.job)
    const result = resultOfCall(call, work.step !== null)
    return result ? takeEnd(tx, work, result) : takeProgress(tx, work, call)
  }
  return reportOn<Heard>(db, id, report, call.body.length)
}
