import type { Db } from '../../db/db.ts'
import { Changes } from '../../domain/changes.ts'
import { recoverDelivery, releaseEntry } from '../../domain/task/delivery.ts'
import { claimKey } from '../../domain/task/task.ts'
import { MINUTE, SECOND } from '../../domain/time.ts'
import { apply } from '../../store/apply.ts'
import { limitBySize } from '../../store/task/batch-size.ts'
import { findOrphanedEntries, findOwnedEntries, type OwnedEntry } from '../../store/task/tasks.ts'
import { lockOpenWork } from '../../store/task/work.ts'
import type { Dispatcher } from './dispatcher.ts'

const POLL_MS = 10 * SECOND
const BATCH_SIZE = 500
/** How long a claim may be in the database before this node has it in hand. */
const IN_TRANSIT_MS = 2 * SECOND

/** Recovers the first of `lost`, as many as it can at once, and returns their number. */
function recover(db: Db, dispatcher: Dispatcher, lost: OwnedEntry[]): Promise<number> {
  const owners = new Map(lost.map((entry) => [claimKey(entry), entry.ownerId]))
  return db.transaction(async (tx) => {
    const portion = await limitBySize(tx, lost.slice(0, BATCH_SIZE))
    const { works, pushes } = await lockOpenWork(tx, portion, (entry) => owners.get(claimKey(entry)) === entry.ownerId)
    const changes = new Changes(tx.now)
    for (const work of works) recoverDelivery(changes, work, dispatcher.outgoing.isSafeToRepeat(work))
    for (const entry of pushes) releaseEntry(changes, entry, tx.now)
    await apply(tx, changes)
    return portion.length
  })
}

/** Takes over the deliveries of nodes that are gone. */
export async function recoverOrphans(db: Db, dispatcher: Dispatcher): Promise<number> {
  const orphans = await db.transaction((tx) => findOrphanedEntries(tx, BATCH_SIZE))
  if (orphans.length === 0) return POLL_MS
  await recover(db, dispatcher, orphans)
  return 0
}

/**
 * Makes the step that compares the claims in this node's hands with those in the database. They part when a
 * fire is stopped, when a job is paused or firing suspended, after a take-over, and when the reply to a commit was lost.
 */
export function claimsAudit(db: Db, dispatcher: Dispatcher): () => Promise<number> {
  let straySince = new Map<string, number>()
  let isRoutine = true
  let doneAt = performance.now()
  db.hints.on('halt', () => {
    isRoutine = false
  })
  return async () => {
    // In a burst there are very many claims to compare, and a routine look can wait for its end.
    if (isRoutine && dispatcher.recorder.inBurst && performance.now() - doneAt < MINUTE) return SECOND
    isRoutine = true
    doneAt = performance.now()
    const before = [...dispatcher.held.keys()]
    const owned = new Map((await findOwnedEntries(db, db.nodeId)).map((entry) => [claimKey(entry), entry]))
    dispatcher.abandon(new Set(before.filter((delivery) => !owned.has(claimKey(delivery)))))
    dispatcher.giveBack((delivery) => {
      const claim = owned.get(claimKey(delivery))
      return claim !== undefined && (claim.suspended || (claim.halted && delivery.isCancellable))
    })

    for (const delivery of [...before, ...dispatcher.held.keys()]) owned.delete(claimKey(delivery))
    const now = performance.now()
    straySince = new Map([...owned.keys()].map((key) => [key, straySince.get(key) ?? now]))
    const lost = [...owned]
      .filter(([key]) => now - (straySince.get(key) ?? now) >= IN_TRANSIT_MS)
      .map(([, entry]) => entry)
    if (lost.length > 0 && (await recover(db, dispatcher, lost)) < lost.length) return 0
    return straySince.size > lost.length ? IN_TRANSIT_MS : POLL_MS
  }
}
