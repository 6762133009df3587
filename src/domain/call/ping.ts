// Which of a monitor's fires a ping is for, and what it does to that fire.
import { countResult } from '../alert/streak.ts'
import type { Changes } from '../changes.ts'
import { addManualFire, finishFire, markDelivered } from '../fire/fire.ts'
import { isLoss, succeeded } from '../fire/results.ts'
import { type References, startFire } from '../fire/start.ts'
import { replan } from '../job/replan.ts'
import { isEnabled } from '../job/status.ts'
import type { Job, Result, Work } from '../model.ts'
import { recordLateResult } from '../task/late-run.ts'
import { markRunning } from '../task/progress.ts'
import { type Call, isEnd, noteCall, statusOfCall } from './call.ts'
import { expectPing } from './expect.ts'
import { EARLY_MS } from './grace.ts'

/** A locked monitor, with those of its fires that a ping could be for. */
export interface Monitor {
  job: Job
  works: Work[]
}

const reportOf = ({ fire }: Work) => [fire.result, fire.lateResult].find((result) => result?.call === 'REPORTED')

const isUnheard = (work: Work) => !work.fire.startedAt && !reportOf(work)

const isWatched = (job: Job) => job.target.kind === 'PING' && isEnabled(job)

/** How far a ping may lie from an occurrence or from its own repeat: never as far as from the next occurrence. */
function marginMs({ lastScheduledFor, nextFireAt }: Job): number {
  return Math.min(EARLY_MS, lastScheduledFor && nextFireAt ? (+nextFireAt - +lastScheduledFor) / 2 : Infinity)
}

/** Without a run id, the same signal again within the margin is taken for a caller that did not get our reply. */
function repeats(work: Work, call: Call, now: Date): boolean {
  const { heartbeatAt } = work.fire
  if (call.rid || !heartbeatAt || +now - +heartbeatAt > marginMs(work.job)) return false
  return reportOf(work)?.status === (isEnd(call) ? statusOfCall(call) : undefined)
}

/** An ended fire still takes the report that it lacks, unless it was called off before it began. */
function takesLate(work: Work, call: Call): boolean {
  const { result, startedAt } = work.fire
  if (!result || reportOf(work)) return false
  return startedAt ? isEnd(call) : result.reason !== 'CANCELLED'
}

/** The fire that the ping is for, which is made if there is none yet. */
function fireFor(changes: Changes, { job, works }: Monitor, call: Call, references: References): Work | undefined {
  const { now } = changes
  const added = (work?: Work) => {
    if (work) works.push(work)
    return work
  }
  // After the clock has jumped back, only the scheduler knows which occurrences have a fire.
  const mayExpect = () => isWatched(job) && +(job.nextFireAt ?? 0) > +(job.lastScheduledFor ?? 0)
  const expectBy = (until: number) => added(mayExpect() ? expectPing(changes, job, until, references) : undefined)
  replan(changes, job)
  expectBy(+now)

  const fires = works.toSorted((a, b) => (a.fire.id < b.fire.id ? 1 : -1))
  const own = call.rid && fires.find(({ fire }) => fire.calls?.rid === call.rid)
  if (own) return own
  const open = fires.filter(({ task }) => task)
  const running = open.find(({ fire }) => fire.startedAt && !(call.rid && fire.calls?.rid))
  if (call.signal === 'log' && !call.rid) return running ?? fires[0]
  if (running && call.signal !== 'start') return running

  const latest = fires.find(({ fire }) => !fire.manual)
  if (latest?.task && isUnheard(latest)) return latest
  const known = fires.find((work) => repeats(work, call, now)) ?? expectBy(+now + marginMs(job)) ?? open.find(isUnheard)
  if (known) return known
  if (latest && takesLate(latest, call)) return latest
  if (!isWatched(job)) return undefined
  const unscheduled = addManualFire(changes, job)
  startFire(changes, unscheduled, references)
  return added(unscheduled)
}

function noteStart(changes: Changes, work: Work): void {
  const { fire, task } = work
  fire.startedAt = changes.now
  if (!task) return
  markDelivered(fire, changes.now)
  markRunning(changes, work)
  // A pause calls off only what has not begun.
  changes.tasks.change(Object.assign(task, { attempts: 1 }))
}

function noteEnd(changes: Changes, work: Work, result: Result): void {
  const { job, fire } = work
  if (!fire.result) {
    // Without a start ping, nobody knows when the work began.
    Object.assign(fire, { deliveryStatus: 'DELIVERED', deliveredAt: fire.deliveredAt ?? changes.now, attempts: 1 })
    finishFire(changes, work, result)
    return
  }
  const isLatest = +fire.scheduledFor >= +(job.lastScheduledFor ?? 0)
  changes.touch(job)
  // The newest word on a monitor counts, however late: a success ends its streak, and a failure is a loss at last.
  if (isLatest && fire.result.call && (succeeded(result) || !isLoss(fire.result))) countResult(changes, work, result)
  recordLateResult(changes, work, result)
}

/** Takes a ping, with `result` if it is an end, and returns its fire. A monitor that is not watched may have none. */
export function takePing(
  changes: Changes,
  monitor: Monitor,
  call: Call,
  result: Result | null,
  references: References,
): Work | undefined {
  const work = fireFor(changes, monitor, call, references)
  if (!work || reportOf(work)) return work
  const { fire } = work
  // A log line alone does not say that the work has begun.
  if (call.signal === 'log' && !call.rid && !fire.startedAt) return work
  fire.calls = { monitor: true, rid: call.rid ?? fire.calls?.rid }
  noteCall(changes, work, result ? { ...call, body: '' } : call)
  if (result) noteEnd(changes, work, result)
  else if (!fire.startedAt) noteStart(changes, work)
  return work
}
