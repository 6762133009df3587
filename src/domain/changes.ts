import type { FireEvent, Hint, JobChange, StoredEvent } from './events.ts'
import { newId } from './ids.ts'
import { isEnabled, isFiring } from './job/status.ts'
import type {
  AuditAction,
  AuditEntry,
  Backfill,
  Channel,
  Confirmation,
  Fire,
  FireStatus,
  Incident,
  Job,
  Message,
  Notification,
  NotificationKind,
  Owned,
  Run,
  RunStep,
  RunWatch,
  Task,
  Try,
  Work,
} from './model.ts'

/** The rows of one table that a transaction adds, changes and removes. */
export class Rows<T extends { id: string }> {
  readonly added = new Map<string, T>()
  readonly changed = new Map<string, T>()
  readonly removed = new Set<string>()

  add(row: T): T {
    const target = this.removed.delete(row.id) ? this.changed : this.added
    target.set(row.id, row)
    return row
  }

  change(row: T): void {
    if (!this.added.has(row.id)) this.changed.set(row.id, row)
  }

  remove({ id }: T): void {
    this.changed.delete(id)
    if (!this.added.delete(id)) this.removed.add(id)
  }

  written(): T[] {
    return [...this.added.values(), ...this.changed.values()]
  }
}

/** A notification or an incident, with what decides which channels it goes to. */
export interface Routed extends Pick<Job, 'lineageId' | 'tenantId' | 'labels'> {
  id: string
  kind: NotificationKind
}

/** One bit for each thing whose change is a HEALTH event. */
const healthOf = ({ troubledFireId, failing, openLateRuns }: Job): number =>
  (troubledFireId ? 1 : 0) + (failing ? 2 : 0) + (openLateRuns > 0 ? 4 : 0)

/** What reached its last status, for statistics, metrics and traces. */
export interface Ended {
  fires: Fire[]
  runs: { run: Run; fire: Fire }[]
  /** The steps, and the fires together with their runs. */
  work: Work[]
  tries: EndedTry[]
}

export type EndedTry = Pick<Try, 'number' | 'startedAt' | 'finishedAt' | 'result'> & { work: Work }

/** Hears of each change once it has been committed. It must not throw. */
export type ChangeObserver = (change: { name: string; ended: Ended }) => void

/**
 * What a transaction decides. Rules change rows in memory and note them here; the store then writes
 * them all at once, so the number of statements never depends on the number of rows.
 */
export class Changes {
  readonly jobs = new Rows<Job>()
  readonly fires = new Rows<Fire>()
  readonly tasks = new Rows<Task>()
  readonly runs = new Rows<Run>()
  readonly steps = new Rows<RunStep>()
  readonly channels = new Rows<Pick<Channel, 'id' | 'lastPushAt' | 'lastError'>>()
  readonly confirmations = new Rows<Confirmation>()
  readonly backfills = new Rows<Backfill>()
  /** The ids of backfills that have had a fire end, and so have room for another. */
  readonly freedBackfills = new Set<string>()
  readonly tries: Try[] = []
  readonly messages: Message[] = []
  readonly notifications: Notification[] = []
  /** The same notifications. People do not get one that an incident tells them of. */
  readonly notified: (Routed & { inIncident: boolean })[] = []
  readonly openedIncidents = new Map<string, Incident>()
  /** By id, the columns that have changed. */
  readonly changedIncidents = new Map<string, Partial<Incident>>()
  /** By id, the incidents that have had trouble, which every channel that wants them must follow. */
  readonly raisedIncidents = new Map<string, Routed>()
  /** By id, when the channels that follow an incident must look at it again. */
  readonly stirredIncidents = new Map<string, Date>()
  readonly runWatches = new Rows<RunWatch>()
  readonly audit: AuditEntry[] = []
  readonly hints = new Set<Hint>()
  /** The newest job of each lineage whose state may have changed. */
  readonly lineages = new Map<string, { job: Job; wasFiring: boolean; health: number }>()
  readonly ended: Ended = { fires: [], runs: [], work: [], tries: [] }
  /** The work that was given a task, which this node may take on in the same transaction. */
  readonly queued = new Set<Work>()
  /** Jobs that were paused or cancelled, whose waiting fires must be skipped. */
  readonly halted = new Set<Job>()
  /** The job whose due occurrences are being made into fires. It cannot end before the last of them. */
  serving: Job | null = null
  readonly #events: StoredEvent[] = []
  readonly #firstEvents = new Map<Fire, FireEvent>()

  constructor(readonly now: Date) {}

  /** Call before changing a lineage's state. */
  touch(job: Job): void {
    const known = this.lineages.get(job.lineageId)
    if (known) known.job = job
    else this.lineages.set(job.lineageId, { job, wasFiring: isFiring(job), health: healthOf(job) })
  }

  get events(): readonly StoredEvent[] {
    return this.#events
  }

  /** Adds an event, which only those who see its owner's things will get. */
  emit({ tenantId }: Owned, event: StoredEvent): void {
    if (tenantId) event.push(tenantId)
    this.#events.push(event)
  }

  announce(job: Job, change: JobChange): void {
    this.emit(job, ['job', job.id, job.lineageId, change])
  }

  announceNew(fire: Fire): void {
    const event: FireEvent = ['fire', fire.id, fire.lineageId, null, fire.status, null]
    this.#firstEvents.set(fire, event)
    this.emit(fire, event)
  }

  /** A fire that moves in the transaction that made it simply starts at the later status. */
  announceMove(fire: Fire, from: FireStatus): void {
    const first = this.#firstEvents.get(fire)
    if (first) first.splice(4, 2, fire.status, fire.resultStatus)
    else this.emit(fire, ['fire', fire.id, fire.lineageId, from, fire.status, fire.resultStatus])
  }

  record(job: Job, principalId: string | null, action: AuditAction, summary: string): void {
    const { id: cronJobId, lineageId, tenantId } = job
    this.audit.push({
      id: newId('AuditEntry'),
      action,
      summary,
      cronJobId,
      lineageId,
      tenantId,
      principalId,
      createdAt: this.now,
    })
  }

  /** Announces each job that began or ceased to fire, or whose health changed. What did both at once never visibly did. */
  announceStates(): void {
    for (const { job, wasFiring, health } of this.lineages.values()) {
      if (isEnabled(job) && isFiring(job) !== wasFiring) this.announce(job, wasFiring ? 'IDLE' : 'FIRING')
      if (healthOf(job) !== health) this.announce(job, 'HEALTH')
    }
  }
}
