// The named things that a jobs file can hold, and the file that each belongs to.
import type { Sql } from '../../db/db.ts'
import type { Scope } from '../../domain/access/scope.ts'
import { inScope, ownedBy } from '../scope.ts'
import { Params } from '../tables.ts'

const TABLES = ['Calendar', 'Pool', 'Channel', 'Workflow'] as const

export interface FileEntry {
  id: string
  kind: Uppercase<(typeof TABLES)[number]>
  name: string
  file: string | null
}

/** Those of the scope's own tenant, or of the service, by name. */
export function findFileEntries(sql: Sql, scope: Scope): Promise<FileEntry[]> {
  const params = new Params()
  const things = TABLES.map(
    (table) => `SELECT id, '${table.toUpperCase()}' AS kind, name FROM "${table}" t
      WHERE ${ownedBy(scope.tenantId, params)} AND ${inScope(scope, table, params, 't') || 'true'}`,
  )
  return sql.query(
    `SELECT id, kind, name, file FROM (${things.join(' UNION ALL ')}) things LEFT JOIN "FileEntry" USING (id) ORDER BY name`,
    params.values,
  )
}

/** It also forgets the owner's things that have been deleted. */
export async function storeFileEntries(sql: Sql, tenantId: string | null, file: string, ids: string[]): Promise<void> {
  await sql.query(
    `INSERT INTO "FileEntry" (id, file, "tenantId") SELECT DISTINCT unnest($1::text[]), $2::text, $3::text ORDER BY 1
     ON CONFLICT (id) DO UPDATE SET file = excluded.file`,
    [ids, file, tenantId],
  )
  const params = new Params()
  const gone = TABLES.map((table) => `NOT EXISTS (SELECT FROM "${table}" WHERE id = e.id)`)
  await sql.query(
    `DELETE FROM "FileEntry" e WHERE ${[ownedBy(tenantId, params), ...gone].join(' AND ')}`,
    params.values,
  )
}
