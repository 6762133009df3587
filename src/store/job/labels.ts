import { only, type Sql } from '../../db/db.ts'
import type { Scope } from '../../domain/access/scope.ts'
import { type Listing, whereOf } from '../pages.ts'
import { Params } from '../tables.ts'

export interface LabelCount {
  label: string
  count: number
}

/** The most used of the labels that contain `search`, in a listing of jobs. */
export async function countLabels(sql: Sql, scope: Scope, jobs: Listing, search: string, limit: number) {
  const params = new Params()
  // The database knows the case of ASCII letters only, so it is told that of the letters searched for.
  const lower = search.toLowerCase()
  const upper = [...lower].map((letter) => ([...letter.toUpperCase()].length === 1 ? letter.toUpperCase() : letter))
  const [from, to] = [params.add(upper.join('')), params.add(lower)]
  const rows = await sql.query<{ labels: LabelCount[]; totalCount: number }>(
    `WITH counted AS (
       SELECT label, count(*)::int FROM ${jobs.from}, unnest(j.labels) label
       WHERE ${whereOf(scope, jobs, params)} GROUP BY label),
     matching AS (SELECT * FROM counted WHERE strpos(translate(label, ${from}, ${to}), ${to}) > 0)
     SELECT (SELECT count(*)::int FROM matching) AS "totalCount",
       (SELECT coalesce(json_agg(top), '[]')
        FROM (SELECT * FROM matching ORDER BY count DESC, label LIMIT ${params.add(limit)}) top) AS labels`,
    params.values,
  )
  return only(rows)
}
