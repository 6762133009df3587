import { scopeOf } from '../domain/access/scope.ts'
import { sha256 } from '../domain/access/tokens.ts'
import type { Actor } from '../domain/model.ts'
import { SECOND } from '../domain/time.ts'
import type { Call } from './call.ts'
import { type Batch, type RunEvents, tryBatch } from './event-batch.ts'

/** Subscribers with the same operation and the same scope and role get the same results, so those are worked out once. */
export function sharingKey({ document, operationName, variables }: Call, principal: Actor): string {
  return sha256(
    JSON.stringify([scopeOf(principal), principal.role, operationName, variables, document.loc?.source.body]),
  )
}

/** The last moment's batches, by their first event. A slow subscriber holds events far longer than that. */
const recent = new Map<object | undefined, Map<string, { events: object[]; batch: Promise<Batch | null> }>>()

/** Runs the events, unless a subscriber with this key has just run the same. */
export function shareBatch(events: object[], key: string, run: RunEvents): Promise<Batch | null> {
  const byKey = recent.get(events[0])
  const known = byKey?.get(key)
  if (known?.events.length === events.length && known.events.every((event, i) => event === events[i]))
    return known.batch
  if (recent.size === 0) setTimeout(() => recent.clear(), SECOND / 2).unref()
  const batch = tryBatch(events, run)
  recent.set(events[0], (byKey ?? new Map()).set(key, { events, batch }))
  return batch
}
