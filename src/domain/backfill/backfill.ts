// How a backfill begins, counts its fires and ends.
import { notify } from '../alert/notify.ts'
import type { Changes } from '../changes.ts'
import { isAtWork, isLoss, succeeded } from '../fire/results.ts'
import type { Backfill, BackfillRequest, Job, Work } from '../model.ts'
import { plural } from '../time.ts'
import { resultOfRun } from '../workflow/outcome.ts'

export const madeBy = ({ succeeded, failed, skipped, openFireIds }: Backfill): number =>
  succeeded + failed + skipped + openFireIds.length

export const announceBackfill = (changes: Changes, backfill: Backfill): void =>
  changes.emit(backfill, ['backfill', backfill.id, backfill.lineageId])

export function startBackfill(changes: Changes, job: Job, request: BackfillRequest): void {
  const backfill = changes.backfills.add({
    ...request,
    cronJobId: job.id,
    lineageId: job.lineageId,
    tenantId: job.tenantId,
    status: 'RUNNING',
    from: new Date(request.from),
    until: new Date(request.until),
    cursor: new Date(request.from),
    succeeded: 0,
    failed: 0,
    skipped: 0,
    openFireIds: [],
    note: null,
    dueAt: changes.now,
    createdAt: changes.now,
    finishedAt: null,
  })
  announceBackfill(changes, backfill)
  changes.hints.add('backfills')
}

/** No more of its fires are made. It finishes when the open ones have. */
export function stopBackfill(backfill: Backfill, why: string): void {
  backfill.status = 'STOPPED'
  backfill.note = why
}

/** Counts one of its fires if that has ended. Only the first loss is reported at once, as there may be thousands. */
export function countIfEnded(changes: Changes, backfill: Backfill, work: Work): void {
  if (isAtWork(work)) return
  const { fire, run, steps } = work
  const result = run ? resultOfRun(steps) : (fire.lateResult ?? fire.result)
  backfill.openFireIds = backfill.openFireIds.filter((id) => id !== fire.id)
  if (result && succeeded(result)) backfill.succeeded++
  else if (!result || !isLoss(result)) backfill.skipped++
  else if (++backfill.failed === 1) {
    const lost = `a backfill lost its fire for ${fire.scheduledFor.toISOString()}`
    notify(changes, work, 'LOSS', `${lost}. Any further losses are reported when it ends`)
  }
}

export const isExhausted = ({ cursor, until }: Backfill): boolean => cursor >= until

export function finishIfDone(changes: Changes, backfill: Backfill, job: Job): void {
  const made = madeBy(backfill)
  // A calendar, or a retry that succeeds, can change what is left to run.
  backfill.total = isExhausted(backfill) ? made : Math.max(backfill.total, made)
  if (backfill.openFireIds.length > 0) return
  if (backfill.status === 'RUNNING') {
    if (!isExhausted(backfill)) return
    backfill.status = 'COMPLETED'
  }
  backfill.finishedAt = changes.now
  backfill.dueAt = null
  if (backfill.failed < 2) return
  notify(changes, { job }, 'LOSS', `a backfill has ended, and lost ${backfill.failed} of its ${plural(made, 'fire')}`)
}
