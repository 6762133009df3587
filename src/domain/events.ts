import type { FireStatus, ResultStatus } from './model.ts'

export type JobChange =
  'CREATED' | 'REPLACED' | 'PAUSED' | 'RESUMED' | 'GRANTS' | 'ENDED' | 'FIRING' | 'IDLE' | 'HEALTH' | 'RESCHEDULED'

/** Stored as tuples, since a busy second writes tens of thousands. A tenant's event ends with the tenant's id. */
export type StoredEvent =
  | [kind: 'fire', id: string, lineageId: string, from: FireStatus | null, to: FireStatus, result: ResultStatus | null]
  | [kind: 'job', id: string, lineageId: string, change: JobChange]
  | [kind: 'message', id: string, lineageId: string, conversationId: string]
  | [kind: 'run', id: string, lineageId: string]
  | [kind: 'notification', id: string, lineageId: string]
  | [kind: 'backfill', id: string, lineageId: string]
  | [kind: 'confirmation', id: string, lineageId: string]

export type EventKind = StoredEvent[0]

export type FireEvent = Extract<StoredEvent, { 0: 'fire' }>

/** An event as it is read. `id` is that of the fire, job or other thing that `kind` names. */
export type DecodedEvent = { id: string; lineageId: string; tenantId: string | null } & (
  | { kind: 'fire'; from: FireStatus | null; to: FireStatus; resultStatus: ResultStatus | null }
  | { kind: 'job'; change: JobChange }
  | { kind: 'message'; conversationId: string }
  | { kind: Exclude<EventKind, 'fire' | 'job' | 'message'> }
)

export function decodeEvent(stored: StoredEvent): DecodedEvent {
  const [, id, lineageId] = stored
  const tenantAt = (index: number) => stored[index] ?? null
  switch (stored[0]) {
    case 'fire':
      return {
        kind: 'fire',
        id,
        lineageId,
        tenantId: tenantAt(6),
        from: stored[3],
        to: stored[4],
        resultStatus: stored[5],
      }
    case 'job':
      return { kind: 'job', id, lineageId, tenantId: tenantAt(4), change: stored[3] }
    case 'message':
      return { kind: 'message', id, lineageId, tenantId: tenantAt(4), conversationId: stored[3] }
    default:
      return { kind: stored[0], id, lineageId, tenantId: tenantAt(3) }
  }
}

/** Tells loops and long polls, on every node, to look now. Each also polls, so a lost hint costs only time. */
export type Hint =
  | 'feed'
  | 'jobs'
  | 'tasks'
  /** A claimed delivery may have been called off. */
  | 'halt'
  /** A fire waits for this agent. */
  | `agent:${string}`
  /** An agent's fire has a new time at which to be judged. */
  | 'checks'
  /** This lineage has logged more. */
  | `log:${string}`
  /** A job of this tenant has been deleted. Without a tenant, it may be anyone's. */
  | `deleted:${string}`
  | 'notifications'
  /** A fire has a time after which it overruns. */
  | 'watches'
  | 'access'
  | 'secrets'
  | 'calendars'
  | 'backfills'
  | 'nodes'
  /** A pool or a tenant may have a place for a task that waits. */
  | 'places'
  /** A tenant has been deleted. */
  | 'erasure'
  /** For when hints may have been missed, or are too many to name. */
  | 'everything'
