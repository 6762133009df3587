import type { Sql } from '../../db/db.ts'
import type { JobVersion } from '../../domain/model.ts'
import { fireIdOfTask } from '../../domain/task/task.ts'
import { jobColumns, quoted } from '../tables.ts'

/** As stored text. Parsed, dense JSON takes twenty times as much. */
const MAX_BATCH_BYTES = 4 * 1024 * 1024
const TOO_FEW_TO_WEIGH = 4

/** A lineage, or a fire or a task of one. */
interface Ref {
  lineageId: string | null
  id?: string
}

const lengthOf = (table: string, column: string, id: string) =>
  `coalesce((SELECT octet_length(${column}::text) FROM "${table}" WHERE id = ${id}), 0)`

const BYTES_OF_LAST_SUCCESS = lengthOf(
  'Fire',
  'result',
  '(SELECT "lastSuccessId" FROM "Lineage" WHERE "lineageId" = j."lineageId")',
)

/** The target of the job `j`, with its workflow, and with its previous result as often as it refers to that. */
const BYTES_OF_JOB = `octet_length(j.target::text)
  + CASE j."targetKind" WHEN 'WORKFLOW' THEN ${lengthOf('Workflow', 'steps', 'j."targetRef"')} ELSE 0 END
  + CASE WHEN j.templates
    THEN (cardinality(string_to_array(j.target::text, 'previousResult')) - 1) * ${BYTES_OF_LAST_SUCCESS} ELSE 0 END`

/** The current job, and for a fire also the version that made it and its run. The steps of a run share those rows. */
const BYTES_OF_ITEM = `
  SELECT CASE WHEN j.templates OR f."cronJobId" <> j.id OR f."workflowRunId" IS NOT NULL
      THEN ${lengthOf('Task', 'target', 'item.id')} ELSE 0 END
    + CASE WHEN item."isRepeat" THEN 0 ELSE ${BYTES_OF_JOB}
      + CASE WHEN f."cronJobId" <> j.id THEN ${lengthOf('CronJob', 'target', 'f."cronJobId"')} ELSE 0 END
      + CASE WHEN f."workflowRunId" IS NULL THEN 0
        ELSE (SELECT sum(octet_length(concat(target, result))) FROM "Step" WHERE "runId" = f."workflowRunId") END END
  FROM "Lineage" l JOIN "CronJob" j ON j.id = l."currentJobId" LEFT JOIN "Fire" f ON f.id = item."fireId"
  WHERE l."lineageId" = item."lineageId"`

/**
 * The first of `items` whose rows can be held in memory together, and at least one.
 * A batch that filled the heap would do so again on every node, after every restart.
 */
export async function limitBySize<Item extends Ref>(sql: Sql, items: Item[]): Promise<Item[]> {
  if (items.length <= TOO_FEW_TO_WEIGH) return items
  const fireIds = items.map(({ id }) => id && fireIdOfTask(id))
  const seen = new Set<string>()
  const repeats = fireIds.map((id) => id !== undefined && seen.size === seen.add(id).size)
  const [last] = await sql.query<{ nth: number }>(
    `SELECT nth::int FROM (
       SELECT nth, sum((${BYTES_OF_ITEM})) OVER (ORDER BY nth ROWS UNBOUNDED PRECEDING) AS bytes
       FROM unnest($1::text[], $2::text[], $3::text[], $4::boolean[])
         WITH ORDINALITY item("lineageId", "fireId", id, "isRepeat", nth)) running
     WHERE bytes >= ${MAX_BATCH_BYTES} LIMIT 1`,
    [items.map(({ lineageId }) => lineageId), fireIds, items.map(({ id }) => id), repeats],
  )
  return items.slice(0, last?.nth)
}

/** As `limitBySize`, in the statement that reads the jobs. */
export async function findVersionsThatFit(sql: Sql, ids: string[]): Promise<JobVersion[]> {
  if (ids.length === 0) return []
  return sql.query(
    `SELECT ${quoted(jobColumns)} FROM (
       SELECT j.*, sum(${BYTES_OF_JOB}) OVER (ORDER BY nth ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS before
       FROM unnest($1::text[]) WITH ORDINALITY item(id, nth) JOIN "CronJob" j USING (id)) running
     WHERE coalesce(before, 0) < ${MAX_BATCH_BYTES}`,
    [ids],
  )
}
