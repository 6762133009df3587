import type { Db } from '../../db/db.ts'
import { checkRun } from '../../domain/alert/overrun.ts'
import { SECOND } from '../../domain/time.ts'
import { earliestWatchAt, lockDueWatches } from '../../store/alert/run-watches.ts'
import { change } from '../../store/change.ts'
import { lockWork } from '../../store/task/work.ts'

const POLL_MS = 15 * SECOND
const BATCH_SIZE = 500

/** Reports the fires that have run past their `warnAfterSeconds`. */
export async function warnOfOverruns(db: Db): Promise<number> {
  const dueAt = await earliestWatchAt(db)
  if (!dueAt) return POLL_MS
  if (+dueAt > db.clock.nowMs()) return Math.min(+dueAt - db.clock.nowMs(), POLL_MS)
  return change(db, 'warn', async (tx) => {
    const watches = await lockDueWatches(tx, BATCH_SIZE)
    const ids = watches.map(({ id }) => id)
    const works = ids.length > 0 ? await lockWork(tx, ids, true) : null
    for (const watch of watches) {
      const work = works?.get(watch.id)
      if (work) checkRun(tx.changes, watch, work)
    }
    // Another node may hold what is due, and a job may be locked or erased.
    return works?.size ? 0 : SECOND / 20
  })
}
