import { setTimeout as sleep } from 'node:timers/promises'
import type { Hints } from '../db/hints.ts'
import { homeOf, type Scope } from '../domain/access/scope.ts'
import type { EventKind } from '../domain/events.ts'
import { checkEach, found, refuse } from '../domain/refusal.ts'
import { SECOND } from '../domain/time.ts'
import type { Feed, FeedEvent } from '../feed/feed.ts'
import { isOutage } from './errors.ts'
import type { Finder } from './finder.ts'

export const RETRY_MS = 500
const MAX_JOBS_IN_FILTER = 1000

/** Our subscriptions take their events from the source in batches (see subscription.ts), which Pothos has no type for. */
const inBatches = <Event>(batches: AsyncIterable<Event[]>) => batches as AsyncIterable<Event>

interface Filter<Kind extends EventKind> {
  lineageIds?: Set<string>
  labels?: string[] | null
  /** For a filter by name, which means the reader's own. */
  homeOnly?: boolean
  matches?(event: FeedEvent<Kind>): boolean
}

interface Poll<T> {
  read(): Promise<T>
  everyMs?: number
  /** A reading that has been made already. */
  first?: T
  /** A reading with the same key as the one before it is not sent. By default all are. */
  keyOf?(reading: T): unknown
  goesOn?(reading: T): Promise<boolean>
}

type Watch = () => ReturnType<Hints['watch']>
type ReadMore<T> = () => Promise<{ items: T[]; hasMore: boolean }>

/** Where the events of one caller's subscription come from, until `signal` aborts. */
export class EventSource {
  constructor(
    private readonly feed: Feed,
    private readonly scope: Scope,
    private readonly find: Finder,
    private readonly signal: AbortSignal,
    private readonly lastEventId?: string,
  ) {}

  /** The lineages of the jobs that a filter names at `field`. */
  async lineagesOf(ids: string[] | null | undefined, ...field: string[]): Promise<Set<string> | undefined> {
    if (!ids) return undefined
    if (ids.length > MAX_JOBS_IN_FILTER)
      refuse('INVALID_INPUT', `cronJobIds has more than ${MAX_JOBS_IN_FILTER} items.`, field)
    const pathOf = (index: number) => [...field, String(index)]
    return new Set(await checkEach(ids, pathOf, async (id) => found(await this.find.outline(id), 'job', []).lineageId))
  }

  /** A client that reconnects repeats its first `after`, so its Last-Event-ID goes before that. */
  resumeAfter(after: string | null | undefined): string | null | undefined {
    return this.lastEventId ?? after
  }

  /** The feed's events of one kind that pass the filter and lie in the scope. */
  async follow<Kind extends EventKind>(
    kind: Kind,
    after: string | null | undefined,
    { lineageIds, labels, matches, homeOnly }: Filter<Kind> = {},
  ): Promise<AsyncIterable<FeedEvent<Kind>>> {
    const batches = await this.feed.open(
      homeOnly ? homeOf(this.scope) : this.scope,
      kind,
      this.resumeAfter(after),
      this.signal,
      (event) => (lineageIds?.has(event.lineageId) ?? true) && (matches?.(event) ?? true),
    )
    return inBatches(
      this.scope.agentId === null && !labels?.length ? batches : this.#ofMatchingJobs(batches, labels ?? []),
    )
  }

  /** For what is not in the feed: a reading now, and another after each interval. */
  poll<T extends object>(poll: Poll<T>): AsyncIterable<T> {
    return inBatches(this.#readings(poll))
  }

  /** For rows that are their own feed: all that `read` gives, and more after each hint or second. */
  tail<T extends object>(watch: Watch, read: ReadMore<T>): AsyncIterable<T> {
    return inBatches(this.#pages(watch, read))
  }

  async *#pages<T>(watch: Watch, read: ReadMore<T>) {
    const hint = watch()
    try {
      while (!this.signal.aborted) {
        const { items, hasMore } = await this.#throughOutages(read)
        yield items
        if (!hasMore) await hint.wait(SECOND, this.signal)
      }
    } finally {
      hint.close()
    }
  }

  /** Grants and labels are as they stand when the event is read, so losing a grant takes effect at once. */
  async *#ofMatchingJobs<Event extends { lineageId: string }>(batches: AsyncIterable<Event[]>, labels: string[]) {
    for await (const batch of batches) {
      const jobs = await this.#throughOutages(() =>
        Promise.all(batch.map(({ lineageId }) => this.find.outline(lineageId))),
      )
      yield batch.filter((_, index) => {
        const job = jobs[index]
        return job && labels.every((label) => job.labels.includes(label.trim()))
      })
    }
  }

  async *#readings<T>({ read, everyMs = SECOND, first, keyOf = (reading) => reading, goesOn }: Poll<T>) {
    let reading: T = first ?? (await this.#throughOutages(read))
    yield [reading]
    while ((await goesOn?.(reading)) ?? true) {
      await sleep(everyMs, undefined, { signal: this.signal })
      const last = keyOf(reading)
      reading = await this.#throughOutages(read)
      if (keyOf(reading) !== last) yield [reading]
    }
  }

  /** A subscription outlasts an outage of the database. */
  async #throughOutages<T>(read: () => Promise<T>): Promise<T> {
    for (; ; await sleep(RETRY_MS, undefined, { signal: this.signal })) {
      try {
        return await read()
      } catch (error) {
        if (!isOutage(error as Error)) throw error
      }
    }
  }
}
