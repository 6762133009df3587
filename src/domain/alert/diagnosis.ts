import { isBlockedForEver } from '../calendar/check.ts'
import { describeWaitForCall } from '../call/explanations.ts'
import { isAtWork, isOpen, succeeded } from '../fire/results.ts'
import { retriesOldSettings } from '../fire/stop.ts'
import { TOO_MANY_LOSSES, UNSERVABLE } from '../job/lifecycle.ts'
import { isEnabled, isFailing, isOverdue } from '../job/status.ts'
import { isPulled } from '../job/target.ts'
import type { Fire, Job, Run, RunStep } from '../model.ts'
import { describeSchedule, misreading } from '../schedule/index.ts'
import { isInactive } from '../task/claim.ts'
import { MINUTE, plural, spanInWords } from '../time.ts'
import { diagnoseOpenRun, resumeHint, stepToTellOf } from '../workflow/diagnosis.ts'
import { hasSucceeded, resultOfRun } from '../workflow/outcome.ts'
import { TROUBLE_AFTER } from './attention.ts'
import { blockedNotes } from './blocked.ts'
import { type Diagnosis, explain, type Stage } from './explanations.ts'
import { type InLine, placeAwaited } from './in-line.ts'

export interface Wait {
  /** How many earlier occurrences of a catch-up come before it. */
  owed: number | null
  /** Its receiver's last refusal, while a node is slowing that receiver. */
  refusal: string | null
  inLine: InLine | null
}

export interface FireAndRun {
  fire: Fire
  run: Run | null
  steps: RunStep[]
  /** Of the open fire, or of the step to tell of. */
  wait: Wait | null
}

export interface SchedulerHealth {
  alive: boolean
  suspended: boolean
}

const say = (stage: Stage, summary: string, hint: string | null = null): Diagnosis => ({ stage, summary, hint })

const START_AGENT = 'Start the agent (for a command, `cronfire runner`).'
const OLD_SETTINGS = 'It keeps the settings from before the job was edited. Retry it to use the new ones.'
const CHECK_TARGET = 'Check that the target is up. It will be tried again by itself.'

function diagnoseOpenFire({ fire, run, steps, wait }: FireAndRun, job: Job, now: Date, subject: string): Diagnosis {
  const step = stepToTellOf(steps)
  const { lastError, attempts } = step ?? fire
  const where = step ? ` at workflow step ${step.name}` : ''
  const forCall = job.troubledFireId !== fire.id && describeWaitForCall(fire, step, now)
  if (forCall) return say('HEALTHY', `${subject} ${forCall}.`)
  const place = placeAwaited(wait?.inLine)
  if (place && !lastError) {
    const summary = `${subject} waits${where} for ${place.what}.`
    // A line is what a pool is for, so it is a fault only once it keeps the job from running.
    return job.troubledFireId === fire.id ? say('FIRE', summary, place.hint) : say('HEALTHY', summary)
  }
  const tries = plural(attempts, 'try', 'tries')
  const edited = retriesOldSettings({ job, fire }) ? OLD_SETTINGS : null
  if (place)
    return say(
      'RESULT',
      `${subject} has failed ${tries}${where} (${lastError}), and waits for ${place.what}.`,
      place.hint,
    )
  const isForWorker = isPulled((step ?? job).target)
  // A worker's later try is judged like its first, for as long as it is claimed.
  if (lastError && isForWorker && !(step ?? fire).claimHash) {
    const summary = `${subject} has failed ${tries}${where} (${lastError}), and will be tried again.`
    return say(
      'RESULT',
      summary,
      edited ?? 'Read the output of its tries for the cause, and check that its agent is running.',
    )
  }
  if (lastError && !isForWorker && !(step ?? fire).calls?.accepted) {
    return say('DELIVERY', `${subject} is not delivered${where} after ${tries} (${lastError}).`, edited ?? CHECK_TARGET)
  }
  if (wait?.refusal) {
    const cause = `its receiver has been refusing requests (${wait.refusal}), so they are sent more slowly`
    return say(
      'DELIVERY',
      `${subject} is not delivered yet${where}: ${cause}.`,
      'Check the receiver. Waiting uses up no tries.',
    )
  }
  const isTroubled = job.troubledFireId === fire.id
  const hasBlocked = isTroubled && job.blockedOccurrences >= TROUBLE_AFTER && fire.startedAt
  if (hasBlocked && job.policy.overlap === 'REPLACE' && !fire.manual) {
    const before = `each of the ${job.blockedOccurrences} before it was called off by the next`
    return say(
      'FIRE',
      `${subject} is running, but ${before}.`,
      'If the work takes longer than the interval, choose another overlap policy.',
    )
  }
  if (hasBlocked && fire.startedAt) {
    const cost = `has kept ${plural(job.blockedOccurrences, 'occurrence')} from running`
    const hint = `Find out whether it is stuck. It is never stopped by itself: to end it, run \`cronfire stop ${fire.id}\`.`
    return say('RESULT', `${subject} has run for ${spanInWords(+now - +fire.startedAt)}${where}, and ${cost}.`, hint)
  }
  if (fire.result) return say('HEALTHY', `${subject} timed out in silence, but its agent is back and still running it.`)
  if (run) return diagnoseOpenRun(steps, job, isTroubled, now, subject)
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
  if (isTroubled && 'agentId' in job.target) {
    const waiting = waited > MINUTE ? `has waited ${spanInWords(waited)}` : 'waits'
    return say(
      'DELIVERY',
      `${subject} ${waiting} for its agent to claim it, and no worker has come for it.`,
      `${START_AGENT} If it is running, check its labels and whether it has room.`,
    )
  }
  if (wait?.owed) {
    const summary = `${subject} ends a catch-up, and waits for ${plural(wait.owed, 'earlier occurrence')} to run.`
    if (waited <= MINUTE) return say('HEALTHY', summary)
    return say(
      'FIRE',
      summary,
      'If that number does not fall, look at the oldest open fire, and stop it if it is stuck.',
    )
  }
  if (waited <= MINUTE) return say('HEALTHY', `${subject} is waiting to start.`)
  const waiting = `${subject} has waited ${spanInWords(waited)}`
  if (job.heldFires > 0) {
    return say(
      'FIRE',
      `${waiting} behind an earlier fire.`,
      'Look at the oldest open fire, and stop it if it is stuck.',
    )
  }
  return 'agentId' in job.target
    ? say('DELIVERY', `${waiting} for its agent to claim it.`, START_AGENT)
    : say('DELIVERY', `${waiting} for its turn at a slow target.`, 'Check that the target answers promptly.')
}

export function diagnoseFire(history: FireAndRun, job: Job, now: Date, subject = 'The fire'): Diagnosis {
  const { fire, run } = history
  const result = run && !isOpen(run) ? resultOfRun(history.steps) : fire.result
  if (!result || isAtWork(history)) return diagnoseOpenFire(history, job, now, subject)
  const { stage, happened, hint } = explain(result)
  if (fire.lateResult && (result.reason !== 'CANCELLED' || succeeded(fire.lateResult))) {
    const late = explain(fire.lateResult)
    return say(
      late.stage,
      `${subject} ended as ${result.status}, but a late report says that it ${late.happened}.`,
      late.hint,
    )
  }
  if (!run) return say(stage, `${subject} ${happened}.`, hint)
  return say(
    stage === 'HEALTHY' ? stage : 'RESULT',
    `${subject} was handed off, and its workflow run ${happened}.`,
    hint && !fire.retriedById && history.steps.some(hasSucceeded) ? `${hint} ${resumeHint(fire.id)}` : hint,
  )
}

/** Whether a person chose to end it, by a pause, a cancel or a stop. */
const wasCalledOff = ({ fire: { result } }: FireAndRun) => result?.reason === 'CANCELLED' && !result.replaced

/** The fire that needs attention or the newest open one in trouble, or else how the newest ended one went. */
function diagnoseHistory(job: Job, recent: FireAndRun[], now: Date): Diagnosis | undefined {
  const subjectOf = ({ fire }: FireAndRun) => `The fire for ${fire.scheduledFor.toISOString()}`
  const about = (history: FireAndRun) => diagnoseFire(history, job, now, subjectOf(history))
  const troubled = recent.find(({ fire }) => fire.id === job.troubledFireId)
  if (troubled) return diagnoseFire(troubled, job, now, `${subjectOf(troubled)} (${troubled.fire.id})`)
  const ended = recent.find((history) => !isAtWork(history) && !wasCalledOff(history))
  const all = [...recent.filter(isAtWork), ...(ended ? [ended] : [])].map(about)
  const calledOff = recent[0] && say('HEALTHY', about(recent[0]).summary)
  return all.find(({ stage }) => stage !== 'HEALTHY') ?? all[0] ?? calledOff
}

function diagnoseStatus(job: Job, history: Diagnosis | undefined, now: Date): Diagnosis {
  const last = history ? ` ${history.summary}` : ''
  const failure = isFailing(job, now) ? last : ''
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
      if (job.resumeAt) {
        const summary = `This job is paused until ${job.resumeAt.toISOString()}, and then resumes by itself.${failure}`
        return say('STATUS', summary, 'To have it fire sooner, resume it.')
      }
      return job.cancellationReason === TOO_MANY_LOSSES
        ? say('STATUS', `This job was paused after too many losses.${last}`, 'Fix the cause, then resume it.')
        : say(
            'STATUS',
            `This job is paused, so it does not fire.${failure}`,
            failure ? 'Fix the cause, then resume it.' : 'Resume it.',
          )
    case 'CANCELLED':
      return say('STATUS', 'This job was cancelled.', again)
    case 'FAILED':
      if (history?.stage === 'HEALTHY') return say('STATUS', `This one-time job has ended.${last}`)
      return say('STATUS', `This one-time job failed.${last}`, history?.hint ?? again)
    case 'EXPIRED':
      if (job.schedule.kind === 'once' && job.except && !history) {
        return say('STATUS', ['This one-time job never ran.', ...blockedNotes(job, now)].join(' '), again)
      }
      return say('STATUS', `This job has expired.${last}`, history?.hint ?? again)
    default:
      return say(history?.stage ?? 'HEALTHY', `This job has completed.${last}`, history?.hint)
  }
}

/** Walks status, schedule, fire, delivery and result, and stops at the first thing wrong. `recent` is newest first. */
export function diagnoseJob(job: Job, recent: FireAndRun[], scheduler: SchedulerHealth, now: Date): Diagnosis {
  const history = diagnoseHistory(job, recent, now)
  if (!isEnabled(job)) return diagnoseStatus(job, history, now)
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
  const misread = job.schedule.kind === 'cron' && misreading(job.schedule)
  if (misread && !job.troubledFireId) {
    const summary = `This job fires by plain cron's rules, which may not be what was meant: ${describeSchedule(job.schedule)}.`
    return say('SCHEDULE', summary, `${misread}.`)
  }
  const first = job.nextFireAt ? ` Its next fire is at ${job.nextFireAt.toISOString()}.` : ''
  if (!job.nextFireAt && !job.troubledFireId && isBlockedForEver(job, now)) {
    return say(
      'SCHEDULE',
      'The exceptions block every occurrence that this job has left.',
      'Change its calendars or its schedule.',
    )
  }
  // A shared worker reaches a job through its claim, without the job's history.
  const past = recent.length === 0 && job.fireCount > 0 ? 'has no fire that you can see' : 'has not run yet'
  const diagnosis = history ?? say('HEALTHY', `This job ${past}.${first}`)
  return { ...diagnosis, summary: [diagnosis.summary, ...blockedNotes(job, now)].join(' ') }
}
