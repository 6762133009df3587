import type { Sql } from '../../db/db.ts'
import { fireIdFloor } from '../../domain/ids.ts'
import type { Fire, JobVersion } from '../../domain/model.ts'
import { needsPreviousResult, type Successes } from '../../domain/template/index.ts'

/** An occurrence of the past for which a fire may be about to start. */
export type PastOccurrence = Pick<Fire, 'lineageId' | 'scheduledFor'>

/** For the jobs that refer to their previous result: their latest success, and the latest before each of `past`. */
export async function findSuccesses(sql: Sql, jobs: JobVersion[], past: PastOccurrence[]): Promise<Successes> {
  const successes: Successes = new Map(jobs.filter(needsPreviousResult).map(({ lineageId }) => [lineageId, []]))
  if (successes.size === 0) return successes
  const asked = past.filter(({ lineageId }) => successes.has(lineageId))
  const fires = await sql.query<Fire>(
    `SELECT id, "lineageId", "scheduledFor", result FROM "Fire" WHERE id = ANY(ARRAY(
       SELECT "lastSuccessId" FROM "Lineage" WHERE "lineageId" = ANY($1)
       UNION SELECT (SELECT id FROM "Fire" WHERE "lineageId" = lineage AND id < before
                       AND "resultStatus" IN ('SUCCESS', 'PARTIAL') ORDER BY id DESC LIMIT 1)
       FROM unnest($2::text[], $3::text[]) asked(lineage, before))) ORDER BY id`,
    [
      [...successes.keys()],
      asked.map(({ lineageId }) => lineageId),
      asked.map((each) => fireIdFloor(each.scheduledFor)),
    ],
  )
  for (const fire of fires) successes.get(fire.lineageId)?.push(fire)
  return successes
}
