// A task that runs takes a place in its pool, and one under its tenant's maxRunning. These rules hand the places out.
import type { Changes } from '../changes.ts'
import type { Target } from '../job/target.ts'
import type { OpenWork, Pool, Task } from '../model.ts'
import { offer, releaseLease } from '../task/task.ts'
import { later, SECOND } from '../time.ts'

/** How long a place is kept for a worker. One that is busy or absent must not keep the others in line waiting. */
const KEPT_FOR_WORKER_MS = SECOND
/** Turns that are closer together than this are given out in batches, as no loop looks so often. */
const BATCH_MS = 50

/** A pool, or a tenant that has a maxRunning. */
export interface Limit extends Pick<Pool, 'maxRunning' | 'maxPerSecond' | 'lastTurnMs'> {
  /** A pool's line, or a tenant's id. */
  key: string
  running: number
  /** The places that are kept for workers. */
  kept: number
}

export type Placed = Pick<Task, 'line' | 'tenantId'>

/** Whether there is work to run, which a pool could limit. */
export const takesPlace = ({ kind }: Target): boolean => kind !== 'MESSAGE' && kind !== 'PING'

/** The next free turn under a limit's rate, and the time from each turn to the next. */
function paceOf({ maxPerSecond, lastTurnMs }: Limit, now: number): { nextMs: number; everyMs: number } | null {
  if (!maxPerSecond) return null
  const batchMs = SECOND / maxPerSecond < BATCH_MS ? BATCH_MS : 0
  // Stretched, so that no second holds more starts even when a batch falls at its edge.
  const everyMs = (SECOND + batchMs) / maxPerSecond
  // A turn far ahead was taken before the clock jumped back.
  const last = lastTurnMs !== null && lastTurnMs < now + 10 * SECOND ? lastTurnMs : -Infinity
  return { nextMs: Math.max(last + everyMs, now - batchMs), everyMs }
}

const freePlaces = ({ maxRunning, running, kept }: Limit) => (maxRunning ?? Infinity) - running - kept

/** The free places of some pools and tenants, which it counts down as they are taken. */
export class Places {
  /** The pools whose `lastTurnMs` has moved. */
  readonly paced = new Set<Limit>()
  readonly #limits: Map<string | null, Limit>
  readonly #now: number

  constructor(limits: Limit[], now: Date) {
    this.#limits = new Map(limits.map((limit) => [limit.key, limit]))
    this.#now = +now
  }

  limitsOn({ line, tenantId }: Placed): Limit[] {
    return [line, tenantId].flatMap((key) => this.#limits.get(key) ?? [])
  }

  /** How many tasks like this one could start now. */
  roomFor(task: Placed): number {
    const rooms = this.limitsOn(task).map((limit) => {
      const pace = paceOf(limit, this.#now)
      const turns = pace ? Math.floor((this.#now - pace.nextMs) / pace.everyMs) + 1 - limit.kept : Infinity
      return Math.min(freePlaces(limit), turns)
    })
    return Math.max(0, Math.min(...rooms))
  }

  /** Whether the task could run, whatever the rate. */
  hasPlaceFor(task: Placed): boolean {
    return this.limitsOn(task).every((limit) => freePlaces(limit) > 0)
  }

  /** How long until the task's next turn, if time is all that it waits for. */
  msUntilTurn(task: Placed): number | undefined {
    const waits = this.limitsOn(task).map((limit) => (paceOf(limit, this.#now)?.nextMs ?? 0) - this.#now)
    const ms = Math.ceil(Math.max(0, ...waits))
    return ms > 0 && this.hasPlaceFor(task) ? ms : undefined
  }

  start(task: Placed): void {
    for (const limit of this.limitsOn(task)) {
      const pace = paceOf(limit, this.#now)
      limit.running++
      if (pace) this.paced.add(Object.assign(limit, { lastTurnMs: pace.nextMs }))
    }
  }

  keep(task: Placed): void {
    for (const limit of this.limitsOn(task)) limit.kept++
  }
}

/** Takes a task out of its line: to the nodes, or to its agent's workers, for whom its place is kept a moment. */
export function givePlace(changes: Changes, work: OpenWork, places: Places): void {
  const { task } = work
  if (task.agentId) {
    offer(changes, work, task)
    task.placedUntil = later(changes.now, KEPT_FOR_WORKER_MS)
    places.keep(task)
  } else {
    releaseLease(changes, task, changes.now)
    changes.queued.add(work)
    places.start(task)
  }
}

export const hasKeptPlace = ({ placedUntil }: Task, now: Date): boolean => placedUntil !== null && placedUntil > now

/**
 * Starts those of the offered works that get a place, and returns them in their order. One whose place is kept goes
 * first, and no other passes a task that has stood in its line for longer.
 */
export function startClaims(works: OpenWork[], places: Places, isPassing: (task: Task) => boolean, now: Date) {
  const started = new Set<OpenWork>()
  for (const isKept of [true, false]) {
    for (const work of works.filter(({ task }) => hasKeptPlace(task, now) === isKept)) {
      const { task } = work
      if (places.roomFor(task) === 0 || (!isKept && places.limitsOn(task).length > 0 && isPassing(task))) continue
      places.start(task)
      started.add(work)
    }
  }
  return works.filter((work) => started.has(work))
}
