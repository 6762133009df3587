import type { Sql } from '../db/db.ts'

/** As stored text. Parsed, dense JSON takes twenty times as much. */
const PORTION_BYTES = 4 * 1024 * 1024
const TOO_FEW_TO_WEIGH = 4

/**
 * The first of `items` whose jobs' targets and workflows can be held in memory together, and at least one.
 * A batch that filled the heap would do so again on every node, after every restart.
 */
export async function portionOf<Item extends { lineageId: string | null }>(sql: Sql, items: Item[]): Promise<Item[]> {
  if (items.length <= TOO_FEW_TO_WEIGH) return items
  const [last] = await sql.query<{ nth: number }>(
    `SELECT nth::int FROM (
       SELECT nth, sum((
         SELECT octet_length(j.target::text) + CASE j."targetKind" WHEN 'WORKFLOW'
           THEN coalesce((SELECT octet_length(steps::text) FROM "Workflow" WHERE id = j."targetRef"), 0) ELSE 0 END
         FROM "Lineage" l JOIN "CronJob" j ON j.id = l."currentJobId" WHERE l."lineageId" = item.key
       )) OVER (ORDER BY nth ROWS UNBOUNDED PRECEDING) AS bytes
       FROM unnest($1::text[]) WITH ORDINALITY item(key, nth)) running
     WHERE bytes >= ${PORTION_BYTES} LIMIT 1`,
    [items.map(({ lineageId }) => lineageId)],
  )
  return items.slice(0, last?.nth)
}
