import type { Transaction } from '../db/db.ts'
import { Changes } from '../domain/changes.ts'
import { isUnstarted, stopWork } from '../domain/fire-stop.ts'
import { lockUntriedEntries } from './outbox.ts'
import { loadOpenWork } from './work.ts'
import { writeChanges } from './write-changes.ts'

/** Stores a transaction's changes, then skips the waiting fires of any job that it paused or cancelled. */
export async function apply(tx: Transaction, changes: Changes): Promise<void> {
  await writeChanges(tx, changes)
  const halted = [...changes.halted].filter((job) => job.openFires > 0)
  if (halted.length === 0) return
  // Nodes may hold claims that they have not sent yet.
  tx.hints.add('halt')
  const skips = new Changes(changes.now)
  const untried = await loadOpenWork(tx, halted, await lockUntriedEntries(tx, halted))
  for (const work of untried.filter(isUnstarted)) stopWork(skips, work)
  await writeChanges(tx, skips)
}
