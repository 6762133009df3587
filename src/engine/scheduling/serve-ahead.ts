import { setTimeout as sleep } from 'node:timers/promises'
import type { Db, Transaction } from '../../db/db.ts'
import { SECOND } from '../../domain/time.ts'
import type { Change } from '../../store/change.ts'
import { mustGiveWay } from '../../store/cluster/locks.ts'
import type { DueWindow } from '../../store/job/jobs.ts'
import type { Dispatcher, Leases } from '../delivery/dispatcher.ts'
import { serveDue } from './serve-due.ts'

const CHECK_EVERY_MS = 15
/** Parts of the time that are left. A job that fires often becomes free only once its last fire has ended. */
const LOOK_AGAIN_AT = [3 / 4, 1 / 2, 1 / 4, 1 / 8]

class GaveWay extends Error {}

/**
 * Serves the jobs due at `at` beforehand, in a transaction that commits at `at`. Until then nobody sees a
 * fire, and a crash leaves nothing behind. Whoever needs one of the jobs meanwhile, to pause it say, waits
 * on its lock; the transaction notices, and rolls back so that they win.
 *
 * A node sends what it has served, so it leaves all but its `share` to the others until the last quarter of the time.
 * Returns false if it gave way.
 */
export async function serveAhead(
  db: Db,
  dispatcher: Dispatcher,
  at: Date,
  stopping: AbortSignal,
  share = Infinity,
): Promise<boolean> {
  const left = () => +at - db.clock.nowMs()
  // Should the clock jump back, the locks are not held for the length of the jump.
  const latest = performance.now() + left() + SECOND
  const check = async (tx: Transaction) => {
    if (stopping.aborted || performance.now() > latest || (await mustGiveWay(tx))) throw new GaveWay()
    await db.readClock(tx)
  }
  const waitUntilLeft = async (tx: Transaction, ms: number) => {
    while (left() > ms) {
      const isLastWait = left() - ms < 2 * CHECK_EVERY_MS
      await sleep(isLastWait ? left() - ms : CHECK_EVERY_MS)
      if (!isLastWait) await check(tx)
    }
  }
  const window: DueWindow = { from: at, until: at, idleOnly: true, first: 'oldest' }
  const serveUpTo = async (tx: Change, leases: Leases, most: number) => {
    let served = 0
    while (left() > 0 && served < most) {
      const found = await serveDue(tx, window, dispatcher, leases, most - served)
      served += found
      if (left() > CHECK_EVERY_MS) await check(tx)
      if (found === 0) break
    }
    return served
  }
  const lead = left()
  const serve = async (tx: Change, leases: Leases) => {
    let served = await serveUpTo(tx, leases, share)
    for (const part of LOOK_AGAIN_AT.filter((part) => part * lead > 2 * CHECK_EVERY_MS)) {
      await waitUntilLeft(tx, part * lead)
      served += await serveUpTo(tx, leases, part > 1 / 4 ? share - served : Infinity)
    }
    if (served > 0) await waitUntilLeft(tx, 0)
  }
  try {
    await dispatcher.change('tick', serve, { asOf: at })
    return true
  } catch (error) {
    if (error instanceof GaveWay) return false
    throw error
  }
}
