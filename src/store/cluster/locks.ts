import { only, type Transaction } from '../../db/db.ts'

/** Takes turns, until the transaction ends, with every other that names the same thing in this schema. */
export async function takeTurn(tx: Transaction, name: string): Promise<void> {
  await tx.query('SELECT pg_advisory_xact_lock(hashtextextended($1, hashtext(current_schema())))', [name])
}

/** Whether a transaction that works ahead should give way: someone waits for its locks, or firing was suspended. */
export async function mustGiveWay(tx: Transaction): Promise<boolean> {
  const rows = await tx.query<{ yields: boolean }>(
    `SELECT (SELECT suspended FROM "Cluster" WHERE id = 1)
       OR EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))) AS yields`,
  )
  return only(rows).yields
}
