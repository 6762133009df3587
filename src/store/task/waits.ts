import type { Sql } from '../../db/db.ts'
import type { Wait } from '../../domain/alert/diagnosis.ts'
import { TENANTS } from '../tenant/tenants.ts'

/** What these open fires or steps may be waiting for. */
export function findWaits(sql: Sql, ids: readonly string[]): Promise<(Wait & { id: string })[]> {
  return sql.query(
    `SELECT id, owed, (
       SELECT min(coalesce(refusals ->> lane, refusals ->> host)) FROM "Node" WHERE state IN ('READY', 'SENDING')) AS refusal,
       CASE WHEN state = 'WAITING' THEN json_build_object(
         'isDue', "dueAt" <= cronfire_now(),
         'pool', (SELECT to_json(p) FROM "Pool" p WHERE p.line = o.line),
         'ofTenant', (SELECT "maxRunning" FROM ${TENANTS} WHERE t.id = o."tenantId")) END AS "inLine"
     FROM "Task" o WHERE id = ANY($1)`,
    [ids],
  )
}
