import type { Db, Transaction } from '../db/db.ts'
import { Changes, type Ended } from '../domain/changes.ts'
import { closeObsoleteRequests, skipWaitingFires } from './consequences.ts'
import { writeChanges } from './write-changes.ts'

/** A transaction in which rules note what they decide. That is written at its end. */
export interface Change extends Transaction {
  changes: Changes
  /** What the lineages that it has written carry until they next change. */
  revision: string | null
  /** Writes what has been noted so far, for a caller that must read it back. `changes` is then a new object. */
  flush(): Promise<void>
  /** Forgets what has been noted so far, as a dry run does. */
  discard(): void
}

/**
 * The one way to change jobs, fires, runs, tasks and confirmations. `decide` locks lineages and calls the rules, which
 * take the time to be `asOf`, or else the transaction's. It may run more than once. Observers hear of the commit.
 */
export async function change<T>(db: Db, name: string, decide: (tx: Change) => Promise<T>, asOf?: Date): Promise<T> {
  let written: Ended[] = []
  const result = await db.transaction(async (transaction) => {
    written = []
    const fresh = () => new Changes(asOf ?? transaction.now)
    const write = async (changes: Changes) => {
      written.push(changes.ended)
      tx.revision = (await writeChanges(transaction, changes)) ?? tx.revision
    }
    const tx: Change = {
      ...transaction,
      changes: fresh(),
      revision: null,
      discard() {
        tx.changes = fresh()
      },
      async flush() {
        const decided = tx.changes
        tx.discard()
        await write(decided)
        for (const consequence of [skipWaitingFires, closeObsoleteRequests]) {
          const following = await consequence(transaction, decided)
          if (following) await write(following)
        }
      },
    }
    const result = await decide(tx)
    await tx.flush()
    return result
  })
  const ended: Ended = {
    fires: written.flatMap(({ fires }) => fires),
    runs: written.flatMap(({ runs }) => runs),
    work: written.flatMap(({ work }) => work),
    tries: written.flatMap(({ tries }) => tries),
  }
  for (const observe of db.observers) observe({ name, ended })
  return result
}
