import { LRUCache } from 'lru-cache'
import type { Db } from '../db/db.ts'
import type { EventKind, StoredEvent } from '../domain/events.ts'
import { SECOND } from '../domain/time.ts'
import { readFeedBounds, readPages } from '../store/events.ts'
import { type Cursor, CursorError, expired, formatCursor, parseCursor } from './cursor.ts'

const POLL_MS = 2 * SECOND
const PAGES_PER_READ = 40
const EVENTS_PER_BATCH = 250
const EVENTS_CACHED = 50_000

interface AnyEvent extends Required<Cursor> {
  at: Date
  data: StoredEvent
}

export type FeedEvent<Kind extends EventKind> = Omit<AnyEvent, 'data'> & { data: Extract<StoredEvent, { 0: Kind }> }

/** The events of some consecutive pages. */
interface Stretch {
  events: AnyEvent[]
  end: number
}

type Waiter = (outcome: Stretch | Error) => void

/**
 * The stored feed, as this node's subscribers read it. Each pulls at its own pace and holds one stretch
 * at most, so a slow one costs bounded memory and misses nothing. Those at the same place share one
 * read, and so the same event objects, which lets them share an execution too.
 */
export class Feed {
  readonly #waiting = new Map<number, { waiters: Set<Waiter>; unwanted: AbortController }>()
  readonly #recent = new LRUCache<number, Stretch>({
    maxSize: EVENTS_CACHED,
    sizeCalculation: ({ events }) => events.length + 10,
    ttl: SECOND,
    ttlAutopurge: true,
  })

  constructor(
    private readonly db: Db,
    private readonly onError: (error: unknown) => void,
  ) {}

  async cursor(): Promise<string> {
    return formatCursor({ position: (await readFeedBounds(this.db)).head })
  }

  /** Checks `after`, and then yields the later matching events of one kind in batches, until `signal` aborts. */
  async open<Kind extends EventKind>(
    kind: Kind,
    after: string | null | undefined,
    signal: AbortSignal,
    matches: (data: FeedEvent<Kind>['data']) => boolean,
  ) {
    const asked = after == null ? null : parseCursor(after)
    const { floor, head } = await readFeedBounds(this.db)
    const cursor = asked ?? { position: head }
    if (cursor.position > head)
      throw new CursorError('BAD_CURSOR', 'after lies beyond the newest event of this database.')
    const start = cursor.index === undefined ? cursor.position : cursor.position - 1
    if (start < floor) throw expired()
    const isWanted = (event: AnyEvent): event is FeedEvent<Kind> =>
      event.data[0] === kind &&
      (event.position > cursor.position || event.index > (cursor.index ?? Infinity)) &&
      matches(event.data as FeedEvent<Kind>['data'])
    return this.#follow(start, isWanted, signal)
  }

  async *#follow<T extends AnyEvent>(start: number, isWanted: (event: AnyEvent) => event is T, signal: AbortSignal) {
    for (let position = start; ; ) {
      const stretch = this.#recent.get(position) ?? (await this.#next(position, signal))
      const events = stretch.events.filter(isWanted)
      for (let i = 0; i < events.length; i += EVENTS_PER_BATCH) yield events.slice(i, i + EVENTS_PER_BATCH)
      position = stretch.end
    }
  }

  #next(position: number, signal: AbortSignal): Promise<Stretch> {
    signal.throwIfAborted()
    const known = this.#waiting.get(position)
    const group = known ?? { waiters: new Set<Waiter>(), unwanted: new AbortController() }
    const settle = (outcome: Stretch | Error) => {
      if (group.unwanted.signal.aborted) return
      this.#waiting.delete(position)
      for (const waiter of group.waiters) waiter(outcome)
    }
    if (!known) {
      this.#waiting.set(position, group)
      void this.#read(position, group.unwanted.signal).then(settle, settle)
    }
    return new Promise((resolve, reject) => {
      const waiter: Waiter = (outcome) => {
        signal.removeEventListener('abort', leave)
        if (outcome instanceof Error) reject(outcome)
        else resolve(outcome)
      }
      const leave = () => {
        group.waiters.delete(waiter)
        if (group.waiters.size === 0) {
          group.unwanted.abort()
          this.#waiting.delete(position)
        }
        reject(signal.reason)
      }
      group.waiters.add(waiter)
      signal.addEventListener('abort', leave, { once: true })
    })
  }

  /** Waits for what follows `position`, through any outage of the database. */
  async #read(position: number, unwanted: AbortSignal): Promise<Stretch> {
    const commits = this.db.hints.watch('feed')
    try {
      for (; ; await commits.wait(POLL_MS, unwanted)) {
        unwanted.throwIfAborted()
        const pages = (await readPages(this.db, position, PAGES_PER_READ).catch(this.onError)) ?? []
        if (!pages[0]) continue
        if (pages[0].position !== position + 1) throw expired()
        const events = pages.flatMap(({ position, at, events }) =>
          events.map((data, index) => ({ position, index, at, data })),
        )
        const stretch = { events, end: position + pages.length }
        this.#recent.set(position, stretch)
        return stretch
      }
    } finally {
      commits.close()
    }
  }
}
