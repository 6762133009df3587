import type { Transaction } from '../../db/db.ts'
import type { Task, TaskWork } from '../../domain/model.ts'
import { lockTaskWork, type TaskRef } from './work.ts'

/** A task, with its rows as an earlier change left them. */
export interface Remembered extends TaskRef {
  work: TaskWork | null
  /** That change's revision. The rows are good for as long as their lineage has it. */
  revision: string | null
}

/** Locks the items' lineages in the usual order, and returns those whose remembered rows are no longer good. */
async function lockChanged(tx: Transaction, items: Remembered[]): Promise<Set<string | null>> {
  const revisions = new Map<string, string | null>()
  for (const { lineageId, revision } of items) {
    // The work of one lineage must share its rows, so two of a kind are read again.
    if (lineageId) revisions.set(lineageId, revisions.has(lineageId) ? null : revision)
  }
  if (revisions.size === 0) return new Set()
  const ids = [...revisions.keys()].sort()
  const changed = await tx.query<{ id: string }>(
    `SELECT id FROM unnest($1::text[], $2::xid[]) known(id, revision)
     WHERE ((SELECT xmin FROM "Lineage" WHERE "lineageId" = id FOR UPDATE) = revision) IS NOT TRUE`,
    [ids, ids.map((id) => revisions.get(id) ?? '0')],
  )
  return new Set(changed.map(({ id }) => id))
}

/**
 * Locks the tasks' lineages, and reads again only the work of those that have changed since, which `keep` must still
 * want. `taken` are all that were dealt with: the others did not fit in memory together.
 */
export async function relockTaskWork<Item extends Remembered>(
  tx: Transaction,
  items: Item[],
  keep: (task: Task, item: Item) => boolean,
): Promise<{ works: [Item, TaskWork][]; taken: Item[] }> {
  const changed = await lockChanged(tx, items)
  const works: [Item, TaskWork][] = []
  const stale: Item[] = []
  for (const item of items) {
    if (item.work && !changed.has(item.lineageId)) works.push([item, item.work])
    else stale.push(item)
    // Rules change these rows, so a transaction that runs again must read them.
    item.work = null
  }
  const taken = works.map(([item]) => item)
  if (stale.length === 0) return { works, taken }

  const read = await lockTaskWork(tx, stale, () => true)
  const byTask = new Map(read.works.map((work) => [work.task.id, work]))
  for (const item of stale.slice(0, read.taken)) {
    const work = byTask.get(item.id)
    if (work && keep(work.task, item)) works.push([item, work])
    taken.push(item)
  }
  return { works, taken }
}
