import type { Answered } from './calls.ts'

/** A row that a mutation's reply promised. A later promise about the same field replaces an earlier one. */
export interface Acknowledged {
  /** The entry that it must have left in the job's audit log, if any. */
  action?: string
  lineageId: string
  id: string
  fields: Record<string, unknown>
}

/** A job's occurrences, as the harness reckons them from what it asked for. */
export interface Timetable {
  lineageId: string
  firstAt: number
  /** Null for a once job. */
  everyMs: number | null
  /** Each excuses one gap. */
  resumes: number
  /** Occurrences up to here are owed. Null for a job that was cancelled on the way. */
  owedUntil: number | null
}

export interface FireTransition {
  cursor: string
  from: string | null
  to: string
  resultStatus: string | null
  fire: { id: string }
}

export interface NotificationEvent {
  cursor: string
  notification: { id: string; fire: { id: string } | null }
}

/** An event about a job, run, message or confirmation. */
export interface Heard {
  cursor: string
  change?: string
  subject: { id: string; fire?: { id: string } }
}

export interface Claimed {
  fireId: string
  lineageId: string
  /** As the claim named it. */
  tenant: string | null
  /** Whose agent got it: a tenant's, the service's, or the one that all share. */
  serves: string | null
  attempt: number
  /** The status that the agent sent, whether or not a reply came. */
  reported?: string
}

export const answerTo = (fireId: string) => `The answer to ${fireId}`

/** The key of each tenant that is to be erased starts with this, and ends with a number. */
export const ERASED_PREFIX = 'erased-'

export interface ErasedTenant {
  key: string
  /** Of the tenant, its principal and its jobs. */
  ids: string[]
}

export interface Tenancy {
  /** The key of each lineage's tenant. */
  owners: Record<string, string>
  erased: ErasedTenant[]
  /** What each of the tenants' own subscribers got. */
  heard: { tenant: string; kind: string; cursors: string[] }[]
}

export const isErased = ({ owners }: Tenancy, lineageId: string) =>
  owners[lineageId]?.startsWith(ERASED_PREFIX) === true

export interface LogChunk {
  cursor: string
  fireId: string
  text: string
}

export interface Commands {
  lineageId: string
  /** The fire of each start of the command. */
  started: string[]
  followed: Omit<LogChunk, 'cursor'>[]
}

/** What the API's clients saw. */
export interface Witnessed {
  acknowledged: Acknowledged[]
  timetables: Timetable[]
  /** Fires and runs that were still open long after the last fault. */
  stuck: string[]
  claims: Claimed[]
  commands: Commands
  answeredCalls: Answered[]
  tenancy: Tenancy
  /** Each reading of the pool that the harness took. */
  poolReadings: { running: number; waiting: number; maxRunning: number }[]
  alerts: Alerts
  transitions: FireTransition[]
  notificationEvents: NotificationEvent[]
  jobEvents: Heard[]
  runEvents: Heard[]
  messageEvents: Heard[]
  confirmationEvents: Heard[]
  /** Error replies other than UNAVAILABLE, with how often each came. */
  oddReplies: [reply: string, count: number][]
}

export interface WebhookRequest {
  id: string
  body: string
  /** Whether the receiver answered 2xx. */
  accepted: boolean
}

export interface ListedIncident {
  id: string
  lineageId: string
  losses: number
  /** Null while it is open. */
  ending: string | null
}

/** The service's incidents at the end, and what Slack and PagerDuty took, in order. */
export interface Alerts {
  incidents: ListedIncident[]
  messages: string[]
  events: { event_action: string; dedup_key: string }[]
}

export interface ActionRun {
  name: string
  deliveryId: string
  fireId: string
}

export interface Result {
  /** Of a step that its run never came to. */
  passedOver?: string
  status: string
  reason?: string | null
  /** Set if it follows from a call to a secret URL, or from the lack of one. */
  call?: string
  output?: unknown
}

export interface StoredFire {
  id: string
  lineageId: string
  scheduledFor: number
  createdAt: number
  manual: boolean
  retryOfId: string | null
  backfillId: string | null
  missedOccurrences: number
  status: string
  resultStatus: string | null
  result: Result | null
  targetKind: string
  /** The action's name, for an action. */
  targetRef: string | null
  attempts: number
  maxAttempts: number
  overlap: string
  missed: string
  tenant: string | null
  replyTo: string | null
  messageId: string | null
  lateStatus: string | null
  lateResult: Result | null
}

export interface StoredMessage {
  id: string
  fireId: string
  lineageId: string
  tenant: string | null
  conversationId: string
  text: string
}

export interface StoredRun {
  id: string
  fireId: string
  status: string
  steps: {
    name: string
    after: string[]
    when: string
    target: { kind: string }
    attempts: number
    result: Result | null
    lateResult: Result | null
    keptFromId: string | null
  }[]
}

/** The database at the end. */
export interface Stored {
  jobs: { id: string; name: string; state: string; replacedById: string | null }[]
  confirmations: { id: string; status: string; cronJobId: string }[]
  auditEntries: { lineageId: string; action: string }[]
  fires: StoredFire[]
  backfills: { id: string; status: string; from: number; until: number; succeeded: number; counted: number }[]
  runs: StoredRun[]
  messages: StoredMessage[]
  notifications: { id: string; kind: string; fireId: string | null }[]
  tasks: { id: string }[]
  /** The tries that did not end their work, by the id of its fire or step. */
  tries: { id: string; number: number }[]
  /** Of the real commands, in order. */
  logChunks: Commands['followed']
  /** Every event, in order. An erased one has only its cursor. */
  feed: { kind: string | null; id: string | null; cursor: string; lineageId: string | null }[]
  /** What is left of erased tenants. */
  traces: { table: string; trace: string }[]
}

export interface Evidence extends Witnessed, Stored {
  requests: WebhookRequest[]
  actionRuns: ActionRun[]
  /** Nodes that ended by themselves, or did not come back. */
  failures: string[]
}

/** Yields one sentence for each violation. */
export type Check = (evidence: Evidence) => Iterable<string>

export function groupBy<T>(items: T[], keyOf: (item: T) => string | null): (key: string) => T[] {
  const groups = new Map<string | null, T[]>()
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? []
    groups.set(keyOf(item), group)
    group.push(item)
  }
  return (key) => groups.get(key) ?? []
}

export const show = (value: unknown): string => JSON.stringify(value) ?? 'nothing'
