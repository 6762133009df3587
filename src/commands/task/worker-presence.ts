import { LRUCache } from 'lru-cache'
import { SECOND } from '../../domain/time.ts'
import { saveWorkerPresence } from '../../store/task/claims.ts'
import type { Caller } from '../caller.ts'

const latest = new LRUCache<string, { at: number; returnedAt: Promise<Date | null> }>({ max: 10_000 })

/**
 * Notes that one of the calling agent's workers is there, and gives the time of their last return from an absence.
 * The calls of one second share a write.
 */
export function noteWorker({ db, principal }: Caller): Promise<Date | null> {
  const [key, now] = [`${db.nodeId} ${principal.id}`, db.clock.nowMs()]
  const known = latest.get(key)
  if (known && Math.abs(now - known.at) < SECOND) return known.returnedAt
  const returnedAt = saveWorkerPresence(db, principal.id)
  latest.set(key, { at: now, returnedAt })
  returnedAt.catch(() => latest.delete(key))
  return returnedAt
}
