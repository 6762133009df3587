import { isInactive } from './agent-run.ts'
import { explain, type Stage } from './explanations.ts'
import { TOO_MANY_LOSSES, UNSERVABLE } from './job-lifecycle.ts'
import { isEnabled, isOverdue } from './job-status.ts'
import type { Fire, Job, Run } from './model.ts'
import { isOpen } from './results.ts'
import { MINUTE, plural, spanInWords } from './time.ts'
import { openStep, resultOfRun } from './workflow-run.ts'

export interface Diagnosis {
  stage: Stage
  summary: string
  hint: string | null
}

export interface FireAndRun {
  fire: Fire
  run: Run | null
}

export interface SchedulerHealth {
  alive: boolean
  suspended: boolean
}

const say = (stage: Stage, summary: string, hint: string | null = null): Diagnosis => ({ stage, summary, hint })

const CHECK_TARGET = 'Check that the target is up. It will be tried again by itself.'

function diagnoseOpenFire({ fire, run }: FireAndRun, job: Job, now: Date, subject: string): Diagnosis {
  const { lastError, attempts } = run ? openStep(run) : fire
  const where = run ? ` at workflow step ${openStep(run).name}` : ''
  if (lastError) {
    const tries = plural(attempts, 'try', 'tries')
    return say('DELIVERY', `${subject} is not delivered${where} after ${tries} (${lastError}).`, CHECK_TARGET)
  }
  if (run) return say('HEALTHY', `${subject} was handed off, and its run is${where}. It has not succeeded yet.`)
  if (fire.heartbeatAt && fire.workerName) {
    const silence = +now - +fire.heartbeatAt
    if (silence > MINUTE) {
      const hint = 'Check that the agent is still running; if it stays silent, the fire will time out.'
      return say('RESULT', `${subject} is running, but its agent has been silent for ${spanInWords(silence)}.`, hint)
    }
  }
  if (fire.workerName && fire.progressAt && isInactive(fire, job.policy, now, [])) {
    const hint = 'It has been told to stop. Find out where the agent is stuck, or raise inactivityTimeoutSeconds.'
    return say(
      'RESULT',
      `${subject} is running, but has made no progress for ${spanInWords(+now - +fire.progressAt)}.`,
      hint,
    )
  }
  if (fire.startedAt) return say('HEALTHY', `${subject} is running. It has no result yet.`)
  const waited = +now - +fire.createdAt
  if (waited <= MINUTE) return say('HEALTHY', `${subject} is waiting to start.`)
  const waiting = `${subject} has waited ${spanInWords(waited)}`
  if (job.heldFires > 0 && !fire.manual) {
    return say(
      'FIRE',
      `${waiting} behind an earlier fire.`,
      'Look at the oldest open fire, and stop it if it is stuck.',
    )
  }
  return 'agentId' in job.target
    ? say('DELIVERY', `${waiting} for its agent to claim it.`, 'Start the agent (for a command, `cronfire runner`).')
    : say('DELIVERY', `${waiting} for its turn at a slow target.`, 'Check that the target answers promptly.')
}

export function diagnoseFire(history: FireAndRun, job: Job, now: Date, subject = 'The fire'): Diagnosis {
  const { fire, run } = history
  const result = run && !isOpen(run) ? resultOfRun(run) : fire.result
  if (!result) return diagnoseOpenFire(history, job, now, subject)
  const { stage, happened, hint } = explain(result)
  if (!run) return say(stage, `${subject} ${happened}.`, hint)
  return say(
    stage === 'HEALTHY' ? stage : 'RESULT',
    `${subject} was handed off, and its workflow run ${happened}.`,
    hint,
  )
}

/** The newest open fire in trouble, or else how the newest ended one went. */
function diagnoseHistory(job: Job, recent: FireAndRun[], now: Date): Diagnosis | undefined {
  const about = (history: FireAndRun) =>
    diagnoseFire(history, job, now, `The fire for ${history.fire.scheduledFor.toISOString()}`)
  const open = recent.filter(({ fire, run }) => isOpen(run ?? fire)).map(about)
  const ended = recent.find(
    ({ fire, run }) => !isOpen(run ?? fire) && (fire.result?.reason !== 'CANCELLED' || fire.result.replaced),
  )
  const all = ended ? [...open, about(ended)] : open
  return all.find(({ stage }) => stage !== 'HEALTHY') ?? all[0]
}

function diagnoseStatus(job: Job, history: Diagnosis | undefined): Diagnosis {
  const last = history ? ` ${history.summary}` : ''
  const again = 'Duplicate it to schedule it again.'
  if (job.replacedById) return say('STATUS', 'This job was replaced.', `Look at the current one, ${job.currentJobId}.`)
  switch (job.state) {
    case 'DRAFT':
      return say('STATUS', 'This job is a draft, so it does not fire.', 'Check its schedule, then enable it.')
    case 'PAUSED':
      if (job.cancellationReason === UNSERVABLE) {
        const hint = "Read the server's log for the cause, then update the job and resume it."
        return say('STATUS', 'This job was paused because the scheduler could not work with it.', hint)
      }
      return job.cancellationReason === TOO_MANY_LOSSES
        ? say('STATUS', `This job was paused after too many losses.${last}`, 'Fix the cause, then resume it.')
        : say('STATUS', 'This job is paused, so it does not fire.', 'Resume it.')
    case 'CANCELLED':
      return say('STATUS', 'This job was cancelled.', again)
    case 'FAILED':
      return say('STATUS', `This one-time job failed.${last}`, history?.hint ?? again)
    case 'EXPIRED':
      return say('STATUS', `This job has expired.${last}`, history?.hint ?? again)
    default:
      return say(history?.stage ?? 'HEALTHY', `This job has completed.${last}`, history?.hint)
  }
}

/** Walks status, schedule, fire, delivery and result, and stops at the first thing wrong. `recent` is newest first. */
export function diagnoseJob(job: Job, recent: FireAndRun[], scheduler: SchedulerHealth, now: Date): Diagnosis {
  const history = diagnoseHistory(job, recent, now)
  if (!isEnabled(job)) return diagnoseStatus(job, history)
  if (scheduler.suspended) {
    return say('SCHEDULE', 'The scheduler is suspended, so nothing fires.', 'Run `cronfire scheduler resume`.')
  }
  const start = 'Start a server that runs the scheduler.'
  if (job.dueAt && isOverdue(job, now)) {
    const hint = scheduler.alive
      ? "The scheduler is running but behind: check its logs and the database's load."
      : start
    return say('SCHEDULE', `This job is overdue by ${spanInWords(+now - +job.dueAt)}.`, hint)
  }
  if (!scheduler.alive) return say('SCHEDULE', 'No scheduler is running, so this job will not fire.', start)
  if (job.lastScheduledFor && +job.lastScheduledFor - +now > MINUTE) {
    const served = job.lastScheduledFor.toISOString()
    const hint =
      "Check the database's clock. If it is right now, duplicate this job, enable the copy and cancel this one."
    return say(
      'SCHEDULE',
      `The clock has gone back, and this job fires only after ${served}, which it has served.`,
      hint,
    )
  }
  const first = job.nextFireAt ? ` Its next fire is at ${job.nextFireAt.toISOString()}.` : ''
  return history ?? say('HEALTHY', `This job has not run yet.${first}`)
}
