import type {
  Definition_JobFragment as Definition,
  MissedPolicy,
  OverlapPolicy,
  TargetKind,
} from '../generated/graphql.ts'
import { KIND_OF_TARGET } from '../jobs/target-kinds.ts'
import { json } from '../ui/format.ts'
import { keysOf } from '../ui/url-state.ts'
import { localZone } from '../ui/zone.ts'
import { labelsText } from './labels.ts'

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
  /** A stored start within one interval of the job's making, as the server sets when nobody names one. */
  intervalFirstTurn: null as { startAt: string; everySeconds: number } | null,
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

/** The start of an interval, unless it merely marked the first turn of one that has since been edited. */
export function intervalStart(draft: Draft) {
  const start = draft['schedule.interval.startAt']
  const seconds = Number(draft['schedule.interval.everySeconds']) * UNIT_SECONDS[draft.intervalUnit]
  const turn = draft.intervalFirstTurn
  return turn && start === turn.startAt && seconds !== turn.everySeconds ? '' : start
}

function scheduleDraft({ schedule, createdAt }: Definition): Partial<Draft> {
  switch (schedule.__typename) {
    case 'CronSchedule':
      return {
        schedule: 'cron',
        'schedule.cron.expression': schedule.expression,
        'schedule.cron.timezone': schedule.timezone,
        'schedule.cron.startAt': text(schedule.startAt),
        'schedule.cron.endAt': text(schedule.endAt),
      }
    case 'IntervalSchedule': {
      const unit = keysOf(UNIT_SECONDS).find((unit) => schedule.everySeconds % UNIT_SECONDS[unit] === 0) ?? 'seconds'
      const turn = { startAt: text(schedule.startAt), everySeconds: schedule.everySeconds }
      const waitMs = Date.parse(turn.startAt) - Date.parse(createdAt)
      return {
        schedule: 'interval',
        intervalUnit: unit,
        intervalFirstTurn: waitMs > 0 && waitMs <= turn.everySeconds * 1000 ? turn : null,
        'schedule.interval.everySeconds': text(schedule.everySeconds / UNIT_SECONDS[unit]),
        'schedule.interval.startAt': text(schedule.startAt),
        'schedule.interval.endAt': text(schedule.endAt),
      }
    }
    case 'OnceSchedule':
      return { schedule: 'once', 'schedule.once.runAt': text(schedule.runAt) }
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
    labels: labelsText(job.labels),
    dedupeKey: text(job.dedupeKey),
    maxRuns: text(job.maxRuns),
    expiresAt: text(job.expiresAt),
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
