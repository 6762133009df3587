import type { Db } from '../../db/db.ts'
import { unthrottle, withinRoom } from '../../domain/tenant/quotas.ts'
import { MINUTE, SECOND } from '../../domain/time.ts'
import { change } from '../../store/change.ts'
import { distinct } from '../../store/tables.ts'
import { lockTaskWork } from '../../store/task/work.ts'
import { findReleasable, hasThrottledTasks, lockRooms } from '../../store/tenant/running.ts'

const BATCH_SIZE = 500
const CONTENDED_MS = 20

/** Hands throttled tasks to the nodes, as their tenants get room under maxRunning. */
export async function releaseThrottled(db: Db): Promise<number> {
  if (!(await hasThrottledTasks(db))) return MINUTE
  return change(db, 'release', async (tx) => {
    const wanted = await findReleasable(tx, BATCH_SIZE)
    if (wanted.length === 0) return SECOND
    const { works } = await lockTaskWork(tx, wanted, ({ state }) => state === 'THROTTLED', { skipLocked: true })
    const released = withinRoom(works, await lockRooms(tx, distinct(works.map(({ task }) => task.tenantId))))
    for (const { task } of released) unthrottle(tx.changes, task)
    return released.length > 0 ? 0 : CONTENDED_MS
  })
}
