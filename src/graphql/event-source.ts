import { setTimeout as sleep } from 'node:timers/promises'
import { maySee } from '../domain/access/access.ts'
import type { EventKind } from '../domain/events.ts'
import { checkEach, found, refuse } from '../domain/refusal.ts'
import type { FeedEvent } from '../feed/feed.ts'
import type { Context } from './context.ts'
import { isOutage } from './errors.ts'

export const RETRY_MS = 500
const MAX_JOBS_IN_FILTER = 1000

/** Our subscriptions take their events from the source in batches (see subscription.ts), which Pothos has no type for. */
export const inBatches = <Event>(batches: AsyncIterable<Event[]>) => batches as AsyncIterable<Event>

/** A subscription outlasts an outage of the database. */
export async function patiently<T>(read: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (; ; await sleep(RETRY_MS, undefined, { signal })) {
    try {
      return await read()
    } catch (error) {
      if (!isOutage(error as Error)) throw error
    }
  }
}

export async function lineagesOf({ load }: Context, ids: string[] | null | undefined, ...field: string[]) {
  if (!ids) return undefined
  if (ids.length > MAX_JOBS_IN_FILTER)
    refuse('INVALID_INPUT', `cronJobIds has more than ${MAX_JOBS_IN_FILTER} items.`, field)
  const pathOf = (index: number) => [...field, String(index)]
  return new Set(
    await checkEach(ids, pathOf, async (id) => found(await load.visible(load.outline(id)), 'job', []).lineageId),
  )
}

interface Filter<Kind extends EventKind> {
  lineageIds?: Set<string>
  labels?: string[] | null
  matches?(data: FeedEvent<Kind>['data']): boolean
}

/** The feed's events of one kind that pass the filter and that the caller may see. */
export async function follow<Kind extends EventKind>(
  { call, load, principal }: Context,
  kind: Kind,
  after: string | null | undefined,
  { lineageIds, labels, matches }: Filter<Kind> = {},
): Promise<AsyncIterable<FeedEvent<Kind>>> {
  const signal = call.ended()
  const batches = await call.feed.open(
    kind,
    after,
    signal,
    (data) => (lineageIds?.has(data[2]) ?? true) && (matches?.(data) ?? true),
  )
  if (principal.role !== 'AGENT' && !labels?.length) return inBatches(batches)

  // Grants and labels are as they stand when the event is read, so losing a grant takes effect at once.
  async function* ofMatchingJobs() {
    for await (const batch of batches) {
      const jobs = await patiently(() => Promise.all(batch.map(({ data }) => load.outline(data[2]))), signal)
      yield batch.filter((_, index) => {
        const job = jobs[index]
        return job && maySee(principal, job) && (labels ?? []).every((label) => job.labels.includes(label.trim()))
      })
    }
  }
  return inBatches(ofMatchingJobs())
}
