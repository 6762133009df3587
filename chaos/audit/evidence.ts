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

/** What the API's clients saw. */
export interface Witnessed {
  acknowledged: Acknowledged[]
  timetables: Timetable[]
  /** Fires and runs that were still open long after the last fault. */
  stuck: string[]
  claimed: string[]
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

export interface ActionRun {
  name: string
  deliveryId: string
  fireId: string
}

export interface Result {
  status: string
  reason?: string | null
}

export interface StoredFire {
  id: string
  lineageId: string
  scheduledFor: number
  manual: boolean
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
}

export interface StoredRun {
  id: string
  fireId: string
  status: string
  steps: { name: string; target: { kind: string }; attempts: number; result: Result | null }[]
}

/** The database at the end. */
export interface Stored {
  jobs: { id: string; name: string; state: string; replacedById: string | null }[]
  confirmations: { id: string; status: string; cronJobId: string }[]
  auditEntries: { lineageId: string; action: string }[]
  fires: StoredFire[]
  backfills: { id: string; status: string; from: number; until: number; succeeded: number; counted: number }[]
  runs: StoredRun[]
  messages: { id: string; fireId: string }[]
  notifications: { id: string; kind: string; fireId: string | null }[]
  tasks: { id: string }[]
  /** Every event, in order. */
  feed: { kind: string; id: string; cursor: string }[]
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
