import type {
  Definition_JobFragment as Definition,
  MissedPolicy,
  OverlapPolicy,
  TargetKind,
} from '../generated/graphql.ts'
import { KIND_OF_TARGET } from '../jobs/target-kinds.ts'
import { json, localZone } from '../ui/format.ts'
import { keysOf } from '../ui/url-state.ts'

/** A header or an environment variable. The server never gives a stored one's value back. */
export type Secret = { key: number; name: string; value: string; stored: boolean }

export const UNIT_SECONDS = { days: 86_400, hours: 3600, minutes: 60, seconds: 1 }

/**
 * What is typed into the editor, by its path in the job's input. It holds every kind of schedule and target at once,
 * so trying another kind loses nothing.
 */
export const BLANK = {
  name: '',
  labels: '',
  dedupeKey: '',
  maxRuns: '',
  expiresAt: '',
  schedule: 'cron' as 'cron' | 'interval' | 'once',
  'schedule.cron.expression': '0 9 * * MON-FRI',
  'schedule.cron.timezone': localZone,
  'schedule.cron.startAt': '',
  'schedule.cron.endAt': '',
  'schedule.interval.everySeconds': '15',
  intervalUnit: 'minutes' as keyof typeof UNIT_SECONDS,
  'schedule.interval.startAt': '',
  'schedule.interval.endAt': '',
  'schedule.once.runAt': '',
  target: 'WEBHOOK' as TargetKind,
  'target.webhook.url': '',
  'target.webhook.method': 'POST',
  'target.webhook.headers': [] as Secret[],
  'target.webhook.payload': '',
  'target.webhook.timeoutSeconds': '',
  'target.command.agentId': '',
  'target.command.command': '',
  'target.command.stdin': '',
  'target.command.env': [] as Secret[],
  'target.command.timeoutSeconds': '',
  'target.agent.agentId': '',
  'target.agent.message': '',
  'target.agent.payload': '',
  'target.message.conversationId': '',
  'target.message.text': '',
  'target.action.name': '',
  'target.action.input': '',
  'target.workflow.workflowId': '',
  'target.workflow.input': '',
  'policy.missed': 'FIRE_ONCE' as MissedPolicy,
  'policy.overlap': 'SKIP' as OverlapPolicy,
  'policy.jitterSeconds': '',
  'policy.maxAttempts': '',
  'policy.claimTimeoutSeconds': '',
  'policy.silenceTimeoutSeconds': '',
  'policy.inactivityTimeoutSeconds': '',
  'policy.pauseAfterLosses': '',
  'policy.pauseAfterSeconds': '',
}

export type Draft = typeof BLANK

const text = (value?: string | number | null) => String(value ?? '')
const secrets = (names: string[]) => names.map((name, key) => ({ key, name, value: '', stored: true }))

/** An instant as a `datetime-local` input holds it, to the second. */
function localTime(at?: string | null) {
  if (!at) return ''
  const date = new Date(at)
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19)
}

function scheduleDraft({ schedule }: Definition): Partial<Draft> {
  switch (schedule.__typename) {
    case 'CronSchedule':
      return {
        schedule: 'cron',
        'schedule.cron.expression': schedule.expression,
        'schedule.cron.timezone': schedule.timezone,
        'schedule.cron.startAt': localTime(schedule.startAt),
        'schedule.cron.endAt': localTime(schedule.endAt),
      }
    case 'IntervalSchedule': {
      const unit = keysOf(UNIT_SECONDS).find((unit) => schedule.everySeconds % UNIT_SECONDS[unit] === 0) ?? 'seconds'
      return {
        schedule: 'interval',
        intervalUnit: unit,
        'schedule.interval.everySeconds': text(schedule.everySeconds / UNIT_SECONDS[unit]),
        'schedule.interval.startAt': localTime(schedule.startAt),
        'schedule.interval.endAt': localTime(schedule.endAt),
      }
    }
    case 'OnceSchedule':
      return { schedule: 'once', 'schedule.once.runAt': localTime(schedule.runAt) }
  }
}

function targetDraft({ target }: Definition): Partial<Draft> {
  switch (target.__typename) {
    case 'WebhookTarget':
      return {
        'target.webhook.url': text(target.url),
        'target.webhook.method': target.method,
        'target.webhook.headers': secrets(target.headerNames),
        'target.webhook.payload': json(target.payload),
        'target.webhook.timeoutSeconds': text(target.timeoutSeconds),
      }
    case 'CommandTarget':
      return {
        'target.command.agentId': target.agent.id,
        'target.command.command': text(target.command),
        'target.command.stdin': text(target.stdin),
        'target.command.env': secrets(target.envNames),
        'target.command.timeoutSeconds': text(target.commandTimeoutSeconds),
      }
    case 'AgentTarget':
      return {
        'target.agent.agentId': target.agent.id,
        'target.agent.message': text(target.message),
        'target.agent.payload': json(target.payload),
      }
    case 'MessageTarget':
      return { 'target.message.conversationId': target.conversationId, 'target.message.text': text(target.text) }
    case 'ActionTarget':
      return { 'target.action.name': target.name, 'target.action.input': json(target.input) }
    case 'WorkflowTarget':
      return { 'target.workflow.workflowId': target.workflow.id, 'target.workflow.input': json(target.input) }
  }
}

export function draftOf(job: Definition): Draft {
  const { policy } = job
  return {
    ...BLANK,
    name: job.name,
    labels: job.labels.join(', '),
    dedupeKey: text(job.dedupeKey),
    maxRuns: text(job.maxRuns),
    expiresAt: localTime(job.expiresAt),
    ...scheduleDraft(job),
    target: KIND_OF_TARGET[job.target.__typename],
    ...targetDraft(job),
    'policy.missed': policy.missed,
    'policy.overlap': policy.overlap,
    'policy.jitterSeconds': text(policy.jitterSeconds),
    'policy.maxAttempts': text(policy.maxAttempts),
    'policy.claimTimeoutSeconds': text(policy.claimTimeoutSeconds),
    'policy.silenceTimeoutSeconds': text(policy.silenceTimeoutSeconds),
    'policy.inactivityTimeoutSeconds': text(policy.inactivityTimeoutSeconds),
    'policy.pauseAfterLosses': text(policy.pauseAfterLosses),
    'policy.pauseAfterSeconds': text(policy.pauseAfterSeconds),
  }
}

/** The entries of `after` that are not as in `before`. */
export function changesTo<Values extends object>(before: Values, after: Values): Partial<Values> {
  const changed = ([key, value]: [string, unknown]) =>
    JSON.stringify(value) !== JSON.stringify(before[key as keyof Values])
  return Object.fromEntries(Object.entries(after).filter(changed)) as Partial<Values>
}

/** Carries what was typed over `base` on to `fresh`, a newer version of the job. */
export function rebase(typed: Draft, base: Draft, fresh: Draft): Draft {
  const mine = changesTo(base, typed)
  const touched = Object.keys(mine)
  // These make sense only together: half of my webhook in their message is no target, nor my 5 in their hours.
  const parts = { schedule: /^(schedule|intervalUnit)/, target: /^target/ }
  const whole = keysOf(parts).filter((part) => {
    const otherShape = fresh[part] !== typed[part] || (part === 'schedule' && fresh.intervalUnit !== typed.intervalUnit)
    return otherShape && touched.some((key) => parts[part].test(key))
  })
  const kept = Object.entries(typed).filter(([key]) => whole.some((part) => parts[part].test(key)))
  return { ...fresh, ...Object.fromEntries(kept), ...mine }
}
