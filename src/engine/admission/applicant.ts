import { isOfManualFire } from '../../domain/ids.ts'
import { type Destination, runsInProcess } from '../../domain/job/target.ts'
import type { Task } from '../../domain/model.ts'
import { SECOND } from '../../domain/time.ts'

/** A try, as the gates see it. */
export interface Applicant extends Destination {
  tenant: string
  /** Tries that came due together, of jobs that fire about as often. A herd is one cohort, however large. */
  cohort: number
  /** A crash counts a lease as a try, so only what can well afford one may wait for long in a node's queue. */
  mayQueue: boolean
  /** When its job's next occurrence is due. */
  giveUpAt: number
  /** The first try of a manual fire, but not a backfill's. Whoever asked for it may know that the receiver is back. */
  isByHand: boolean
}

export type Candidate = Pick<
  Task,
  'id' | 'backfillId' | 'tenantId' | 'host' | 'lane' | 'attempts' | 'maxAttempts' | 'dueAt' | 'giveUpAt'
>

const [RETRIES, CANNOT_QUEUE] = [-1, -2]

/** For a task that is ready, before its lease. */
export function applicantOf(task: Candidate): Applicant {
  const { host, lane, attempts } = task
  const [dueAt, giveUpAt] = [task.dueAt?.getTime() ?? 0, task.giveUpAt?.getTime() ?? Infinity]
  const mayQueue = attempts + 1 < task.maxAttempts && !runsInProcess(task)
  const spacing = Math.min(Math.floor(Math.log2(1 + Math.max(0, giveUpAt - dueAt) / SECOND) / 2), 7)
  const together = (Math.floor(dueAt / SECOND) % 2 ** 20) * 8 + spacing
  const cohort = !mayQueue ? CANNOT_QUEUE : attempts > 0 ? RETRIES : together
  return {
    host,
    lane,
    tenant: task.tenantId ?? '',
    cohort,
    mayQueue,
    giveUpAt,
    isByHand: attempts === 0 && !task.backfillId && isOfManualFire(task.id),
  }
}
