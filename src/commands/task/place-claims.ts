import { noteProgress } from '../../domain/alert/attention.ts'
import type { OpenWork, Task } from '../../domain/model.ts'
import { lineOf } from '../../domain/pool/line.ts'
import { hasKeptPlace, startClaims } from '../../domain/pool/places.ts'
import { hasJob, waitInLine } from '../../domain/task/task.ts'
import type { Change } from '../../store/change.ts'
import { findHeads, findOffersLike } from '../../store/pool/lines.ts'
import { withPlaces } from '../../store/pool/places.ts'
import { distinct } from '../../store/tables.ts'
import type { Wanted } from '../../store/task/claims.ts'
import { lockTaskWork } from '../../store/task/work.ts'

const BATCH_SIZE = 500

const lineOfTask = ({ line, tenantId }: Task) => line ?? lineOf(tenantId, null)

/** Those of the works that their pools and tenants have a place for. */
export function takePlaces(tx: Change, works: OpenWork[]): Promise<OpenWork[]> {
  const tasks = works.map(({ task }) => task)
  return withPlaces(tx, tasks, async (places) => {
    const limited = tasks.filter((task) => places.limitsOn(task).length > 0)
    if (limited.length === 0) return works
    const heads = new Map((await findHeads(tx, distinct(limited.map(lineOfTask)))).map((head) => [head.line, head]))
    const isPassing = (task: Task) => Number(heads.get(lineOfTask(task))?.dueAt) < +(task.dueAt ?? task.createdAt)
    return startClaims(works, places, isPassing, tx.now)
  })
}

/**
 * Has the offers that got no place wait in line, and with them the agent's others under the same limits. They then keep
 * their turn against other work, and stand in the way of no claim.
 */
export async function sendToLine(tx: Change, wanted: Wanted, unplaced: OpenWork[]): Promise<void> {
  if (unplaced.length === 0) return
  const tasks = unplaced.map(({ task }) => task)
  const wait = (work: OpenWork) => {
    // A worker has come for it, so it no longer waits for an absent one.
    if (work.task.attempts === 0) noteProgress(tx.changes, work)
    waitInLine(tx.changes, work.task)
  }
  const like = tasks.map((task) => ({ ...task }))
  unplaced.forEach(wait)
  // The others may belong to the same jobs, whose rows are about to be read again.
  await tx.flush()
  const isUnplaced = (task: Task) => task.state === 'OFFERED' && !hasKeptPlace(task, tx.now)
  const others = await findOffersLike(tx, wanted, like, BATCH_SIZE)
  const { works } = await lockTaskWork(tx, others, isUnplaced, { skipLocked: true })
  works.filter(hasJob).forEach(wait)
}
