import type { Principal } from '../domain/model.ts'
import { SECOND } from '../domain/time.ts'
import { sha256 } from '../domain/tokens.ts'
import type { Call } from './api.ts'
import { type Batch, type RunEvents, tryBatch } from './event-batch.ts'

/** Subscribers with the same operation and the same rights get the same results, so those are worked out once. */
export function sharingKey({ document, operationName, variables }: Call, { id, role }: Principal): string {
  return sha256(JSON.stringify([role === 'AGENT' ? id : role, operationName, variables, document.loc?.source.body]))
}

/** The batches of the last moment, by sharing key. A slow subscriber holds events far longer than that. */
const recent = new Map<string, { events: object[]; batch: Promise<Batch | null> }[]>()

/** Runs the events, unless a subscriber with this key has just run the same. */
export function shareBatch(events: object[], key: string, run: RunEvents): Promise<Batch | null> {
  const known = recent.get(key) ?? []
  const same = known.findLast(
    (other) => other.events.length === events.length && other.events.every((event, i) => event === events[i]),
  )
  if (same) return same.batch
  if (recent.size === 0) setTimeout(() => recent.clear(), SECOND / 2).unref()
  const batch = tryBatch(events, run)
  recent.set(key, [...known, { events, batch }])
  return batch
}
