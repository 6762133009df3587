import { LRUCache } from 'lru-cache'
import type { Db } from '../db/db.ts'
import { type DecodedEvent, decodeEvent } from '../domain/events.ts'
import { SECOND } from '../domain/time.ts'
import { readPages } from '../store/cluster/events.ts'
import { type Cursor, expired } from './cursor.ts'

const POLL_MS = 2 * SECOND
const PAGES_PER_READ = 40
const EVENTS_CACHED = 50_000

export type AnyEvent = DecodedEvent & Required<Cursor> & { at: Date }

/** The events of some consecutive pages. */
export interface EventRange {
  events: AnyEvent[]
  end: number
}

export type Waiter = (outcome: EventRange | Error) => void

/** What a follower reads from. */
export interface Ranges {
  recent(position: number): EventRange | undefined
  wait(position: number, waiter: Waiter): void
  stopWaiting(position: number, waiter: Waiter): void
}

/** Reads the feed. All who wait at one position share a read, and so the event objects, and so can share an execution. */
export class FeedReader implements Ranges {
  readonly #waiting = new Map<number, { waiters: Set<Waiter>; unwanted: AbortController }>()
  readonly #recent = new LRUCache<number, EventRange>({
    maxSize: EVENTS_CACHED,
    sizeCalculation: ({ events }) => events.length + 10,
    ttl: SECOND,
    ttlAutopurge: true,
  })

  constructor(
    private readonly db: Db,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** What follows `position`, if it has just been read. */
  recent(position: number): EventRange | undefined {
    return this.#recent.get(position)
  }

  /** Calls `waiter` once, with what follows `position`. */
  wait(position: number, waiter: Waiter): void {
    const known = this.#waiting.get(position)
    if (known) return void known.waiters.add(waiter)
    const group = { waiters: new Set([waiter]), unwanted: new AbortController() }
    this.#waiting.set(position, group)
    const settle: Waiter = (outcome) => {
      if (group.unwanted.signal.aborted) return
      this.#waiting.delete(position)
      for (const waiter of group.waiters) waiter(outcome)
    }
    void this.#read(position, group.unwanted.signal).then(settle, settle)
  }

  stopWaiting(position: number, waiter: Waiter): void {
    const group = this.#waiting.get(position)
    if (!group?.waiters.delete(waiter) || group.waiters.size > 0) return
    group.unwanted.abort()
    this.#waiting.delete(position)
  }

  /** Waits for what follows `position`, through any outage of the database. */
  async #read(position: number, unwanted: AbortSignal): Promise<EventRange> {
    const commits = this.db.hints.watch('feed')
    try {
      for (; ; await commits.wait(POLL_MS, unwanted)) {
        unwanted.throwIfAborted()
        const pages = (await readPages(this.db, position, PAGES_PER_READ).catch(this.onError)) ?? []
        if (!pages[0]) continue
        if (pages[0].position !== position + 1) throw expired()
        const events = pages.flatMap(({ position, at, events }) =>
          events.flatMap((stored, index) =>
            stored ? Object.assign(decodeEvent(stored), { position, index, at }) : [],
          ),
        )
        const range = { events, end: position + pages.length }
        this.#recent.set(position, range)
        return range
      }
    } finally {
      commits.close()
    }
  }
}
