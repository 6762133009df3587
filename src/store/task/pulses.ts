import type { Transaction } from '../../db/db.ts'

/** The sign of life of work that runs in a node's own process. */
export interface Pulse {
  id: string
  progressAt: Date | null
  progressNote: string | null
}

/** Stamps the heartbeats of running actions. One whose fire is being changed just now is stamped next time. */
export async function stampHeartbeats(tx: Transaction, pulses: Pulse[]): Promise<void> {
  await tx.query(
    `WITH pulse AS (
       SELECT p.* FROM json_populate_recordset(NULL::"Fire", $1) p JOIN "Fire" f USING (id)
       WHERE f.status IN ('RUNNING', 'HANDED_OFF') FOR UPDATE OF f SKIP LOCKED)
     UPDATE "Fire" f SET ("heartbeatAt", "progressAt", "progressNote") = ($2, pulse."progressAt", pulse."progressNote")
     FROM pulse WHERE f.id = pulse.id`,
    [JSON.stringify(pulses), tx.now],
  )
}
