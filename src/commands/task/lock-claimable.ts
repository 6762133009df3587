import { LRUCache } from 'lru-cache'
import { servesOwner } from '../../domain/access/scope.ts'
import { missedUnclaimed, skipped } from '../../domain/fire/results.ts'
import { finishWork } from '../../domain/fire/stop.ts'
import type { OpenWork } from '../../domain/model.ts'
import { grewStale } from '../../domain/task/claim.ts'
import { hasJob } from '../../domain/task/task.ts'
import type { Change } from '../../store/change.ts'
import { lockUnclaimed, type Wanted } from '../../store/task/claims.ts'
import { lockTaskWork, type TaskRef, withoutRevoked } from '../../store/task/work.ts'
import { lockInTurns } from '../../store/tenant/turns.ts'
import type { Caller } from '../caller.ts'

/** Whose turn it last was, by node and kind of worker. Each node goes round by itself, which needs no shared row. */
const lastTurns = new LRUCache<string, { tenantId: string | null }>({ max: 10_000 })

const servesTenants = ({ principal }: Caller): boolean => principal.shared || principal.tenantId !== null

async function lockNext(caller: Caller, tx: Change, wanted: Wanted, limit: number): Promise<TaskRef[]> {
  if (!servesTenants(caller)) return lockUnclaimed(tx, wanted, limit)
  const key = caller.db.nodeId + JSON.stringify(wanted)
  const turns = await lockInTurns(tx, wanted, limit, lastTurns.get(key)?.tenantId ?? null)
  if (caller.principal.shared && turns.length > 0) lastTurns.set(key, turns.at(-1))
  return turns
}

/** Locks the work that the agent is to get next, in that order, and ends what is no longer to be handed out. */
export async function lockClaimable(
  caller: Caller,
  tx: Change,
  wanted: Wanted,
  limit: number,
  returnedAt: Date | null,
): Promise<OpenWork[]> {
  const next = await lockNext(caller, tx, wanted, limit)
  const { works } = await lockTaskWork(tx, next, ({ state }) => state === 'OFFERED')
  const allowed = await withoutRevoked(tx, tx.changes, works.filter(hasJob))
  const stale = allowed.filter((work) => grewStale(work, returnedAt))
  for (const work of stale) finishWork(tx.changes, work, missedUnclaimed())
  // A fire is held to this as it starts, but a run comes to its steps later.
  const foreign = allowed.filter(({ step, job }) => step && !servesOwner(caller.principal, job))
  for (const work of foreign)
    finishWork(tx.changes, work, skipped('TARGET_UNAVAILABLE', 'the agent is no longer shared'))
  const fresh = allowed.filter((work) => !stale.includes(work) && !foreign.includes(work))
  const placeOf = ({ task }: OpenWork) => next.findIndex(({ id }) => id === task.id)
  if (servesTenants(caller)) fresh.sort((a, b) => placeOf(a) - placeOf(b))
  return fresh
}
