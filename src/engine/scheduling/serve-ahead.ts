import { setTimeout as sleep } from 'node:timers/promises'
import type { Db, Transaction } from '../../db/db.ts'
import { SECOND } from '../../domain/time.ts'
import type { Change } from '../../store/change.ts'
import { mustGiveWay } from '../../store/cluster/locks.ts'
import type { Dispatcher, Leases } from '../delivery/dispatcher.ts'
import { serveDue } from './serve-due.ts'

const CHECK_EVERY_MS = 15

class GaveWay extends Error {}

/**
 * Serves the jobs due at `at` beforehand, in a transaction that commits at `at`. Until then nobody sees a
 * fire, and a crash leaves nothing behind. Whoever needs one of the jobs meanwhile, to pause it say, waits
 * on its lock; the transaction notices, and rolls back so that they win.
 *
 * Returns false if it gave way.
 */
export async function serveAhead(db: Db, dispatcher: Dispatcher, at: Date, stopping: AbortSignal): Promise<boolean> {
  const left = () => +at - db.clock.nowMs()
  // Should the clock jump back, the locks are not held for the length of the jump.
  const latest = performance.now() + left() + SECOND
  const check = async (tx: Transaction) => {
    if (stopping.aborted || performance.now() > latest || (await mustGiveWay(tx))) throw new GaveWay()
    await db.readClock(tx)
  }
  const serve = async (tx: Change, leases: Leases) => {
    let served = 0
    while (left() > 0) {
      const found = await serveDue(tx, { from: at, until: at, idleOnly: true, first: 'oldest' }, dispatcher, leases)
      served += found
      if (left() > CHECK_EVERY_MS) await check(tx)
      if (found === 0) break
    }
    while (served > 0 && left() > 0) {
      const isLastWait = left() < 2 * CHECK_EVERY_MS
      await sleep(isLastWait ? left() : CHECK_EVERY_MS)
      if (!isLastWait) await check(tx)
    }
  }
  try {
    await dispatcher.change('tick', serve, { asOf: at })
    return true
  } catch (error) {
    if (error instanceof GaveWay) return false
    throw error
  }
}
