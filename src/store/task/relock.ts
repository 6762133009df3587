import type { Transaction } from '../../db/db.ts'
import type { Task, TaskWork } from '../../domain/model.ts'
import { distinct } from '../tables.ts'
import { lockTaskWork, type TaskRef } from './work.ts'

/** A task, with its rows as an earlier change left them. */
export interface Remembered extends TaskRef {
  work: TaskWork | null
  /** That change's revision. The rows are good for as long as their lineage has it. */
  revision: string | null
}

async function lockRevisions(tx: Transaction, lineageIds: string[]): Promise<Map<string | null, string>> {
  if (lineageIds.length === 0) return new Map()
  const rows = await tx.query<{ id: string; revision: string }>(
    `SELECT "lineageId" AS id, xmin AS revision FROM "Lineage" WHERE "lineageId" = ANY($1) ORDER BY "lineageId" FOR UPDATE`,
    [lineageIds],
  )
  return new Map(rows.map(({ id, revision }) => [id, revision]))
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
  const revisions = await lockRevisions(tx, distinct(items.map(({ lineageId }) => lineageId)))
  const seen = new Set<string | null>()
  // The work of one lineage must share its rows.
  for (const { lineageId } of items) if (seen.size === seen.add(lineageId).size) revisions.delete(lineageId)

  const works: [Item, TaskWork][] = []
  const stale: Item[] = []
  for (const item of items) {
    if (item.work && revisions.get(item.lineageId) === item.revision) works.push([item, item.work])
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
