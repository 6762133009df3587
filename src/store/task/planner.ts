import type { Transaction } from '../../db/db.ts'

/** Enough for the planner to prefer a lookup. Fewer are cheap under any plan. */
const MANY_TASKS = 250

/**
 * A vacuum that finds few tasks leaves the planner sure that there are few. It then reads the whole table for each
 * task that it looks up, until the next vacuum. So whoever knows of `count` tasks in the table tells it better.
 */
export async function informPlanner(tx: Transaction, count: number): Promise<void> {
  if (count < MANY_TASKS) return
  // A table that has never been counted has -1, and is taken to be well filled.
  const misled = await tx.query(
    `SELECT FROM pg_class WHERE oid = '"Task"'::regclass AND reltuples >= 0 AND reltuples < ${MANY_TASKS}`,
  )
  if (misled.length > 0) await tx.query('ANALYZE (SKIP_LOCKED) "Task" (id)')
}
