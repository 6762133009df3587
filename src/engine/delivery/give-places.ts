import type { Db } from '../../db/db.ts'
import { givePlace, Places } from '../../domain/pool/places.ts'
import { abandonRetry } from '../../domain/task/delivery.ts'
import { hasJob } from '../../domain/task/task.ts'
import { MINUTE, SECOND } from '../../domain/time.ts'
import type { Change } from '../../store/change.ts'
import { findAllHeads, findNextInLine } from '../../store/pool/lines.ts'
import { findLimits, withPlaces } from '../../store/pool/places.ts'
import { lockTaskWork, withoutRevoked } from '../../store/task/work.ts'
import type { Dispatcher } from './dispatcher.ts'

const BATCH_SIZE = 500
const CONTENDED_MS = 20

/** Takes the first tasks out of the lines that seem to have room, and says whether there was any. */
async function advanceLines(tx: Change, rooms: Map<string, number>): Promise<boolean> {
  const next = await findNextInLine(tx, rooms, BATCH_SIZE)
  const locked = await lockTaskWork(tx, next, ({ state, dueAt }) => state === 'WAITING' && !(dueAt && dueAt > tx.now), {
    skipLocked: true,
  })
  const allowed = await withoutRevoked(tx, tx.changes, locked.works.filter(hasJob))
  const works = allowed.filter((work) => !abandonRetry(tx.changes, work))
  works.sort((a, b) => Number(a.task.dueAt) - Number(b.task.dueAt))
  const tasks = works.map(({ task }) => task)
  await withPlaces(tx, tasks, (places) => {
    for (const work of works) if (places.roomFor(work.task) > 0) givePlace(tx.changes, work, places)
  })
  return locked.works.some(({ task }) => task?.state !== 'WAITING')
}

/** Gives waiting tasks their places, as their times come and as their pools and tenants get room. */
export async function givePlaces(db: Db, dispatcher: Dispatcher): Promise<number> {
  const heads = await findAllHeads(db)
  if (heads.length === 0) return MINUTE
  const now = db.clock.now()
  const due = heads.filter(({ dueAt }) => dueAt <= now)
  // A first look without locks, so that a full pool costs no transaction.
  const places = new Places(await findLimits(db, due, now), now)
  const open = due.filter((head) => places.roomFor(head) > 0).slice(0, BATCH_SIZE)
  if (open.length === 0) {
    const waitOf = (head: (typeof heads)[number]) => (head.dueAt > now ? +head.dueAt - +now : places.msUntilTurn(head))
    const soonest = heads.reduce((ms, head) => Math.min(ms, waitOf(head) ?? ms), SECOND)
    return +now + soonest - db.clock.nowMs()
  }
  return dispatcher.change('place', async (tx, leases) => {
    const hasAdvanced = await advanceLines(tx, new Map(open.map((head) => [head.line, places.roomFor(head)])))
    if (!dispatcher.isDraining) dispatcher.leaseQueued(tx.changes, leases)
    return hasAdvanced ? 0 : CONTENDED_MS
  })
}
