import type { Sql, Transaction } from '../../db/db.ts'
import type { Quotas, Tenant } from '../../domain/model.ts'
import { DEFAULT_QUOTAS } from '../../domain/tenant/quotas.ts'

const DEFAULTS = `'${JSON.stringify(DEFAULT_QUOTAS)}'::jsonb || coalesce((SELECT quotas FROM "TenantDefaults" WHERE id = 1), '{}')`

/** Each tenant `t`, with the quotas `q` that hold for it: its own, over the admin's defaults, over the built-in ones. */
export const TENANTS = `"Tenant" t CROSS JOIN jsonb_to_record((SELECT ${DEFAULTS}) || t.quotas)
  q("maxLiveJobs" int, "maxFiresPerHour" int, "maxRunning" int, "minIntervalSeconds" int, "allowedTargets" jsonb)`
export const TENANT_COLUMNS = 't.*, q.*'

const selectTenants = (where: string) => `SELECT ${TENANT_COLUMNS} FROM ${TENANTS} WHERE key IS NOT NULL AND ${where}`

export async function findTenants(sql: Sql, ids: readonly string[]): Promise<Tenant[]> {
  return ids.length === 0 ? [] : sql.query(selectTenants('id = ANY($1)'), [ids])
}

export async function findTenantByKey(sql: Sql, key: string): Promise<Tenant | undefined> {
  return (await sql.query<Tenant>(selectTenants('key = $1'), [key]))[0]
}

export async function lockTenant(tx: Transaction, id: string): Promise<Tenant | undefined> {
  return (await tx.query<Tenant>(`${selectTenants('id = $1')} FOR UPDATE OF t`, [id]))[0]
}

export async function lockTenantByKey(tx: Transaction, key: string): Promise<Tenant | undefined> {
  return (await tx.query<Tenant>(`${selectTenants('key = $1')} FOR UPDATE OF t`, [key]))[0]
}

/** Locks those of the tenants whose fires are limited. The others cost a herd no lock and no row. */
export async function lockLimitedTenants(tx: Transaction, ids: string[]): Promise<Tenant[]> {
  const limited = selectTenants('id = ANY($1) AND coalesce("maxFiresPerHour", "maxRunning") IS NOT NULL')
  return ids.length === 0 ? [] : tx.query(`${limited} ORDER BY id FOR UPDATE OF t`, [ids])
}

/** Unless its key is taken. */
export async function addTenant(tx: Transaction, tenant: Pick<Tenant, 'id' | 'key' | 'signingSecret'>): Promise<void> {
  await tx.query(
    `INSERT INTO "Tenant" (id, key, "signingSecret", "createdAt", quotas, "recentFires")
     VALUES ($1, $2, $3, $4, '{}', '{}') ON CONFLICT (key) DO NOTHING`,
    [tenant.id, tenant.key, tenant.signingSecret, tx.now],
  )
}

/** Says whether they differ from before. */
export async function saveQuotas(tx: Transaction, id: string, quotas: Partial<Quotas>): Promise<boolean> {
  const text = 'UPDATE "Tenant" SET quotas = $2 WHERE id = $1 AND quotas <> $2 RETURNING id'
  return (await tx.query(text, [id, JSON.stringify(quotas)])).length > 0
}

export async function saveRecentFires(tx: Transaction, tenants: Tenant[]): Promise<void> {
  if (tenants.length === 0) return
  await tx.query(
    `UPDATE "Tenant" t SET "recentFires" = r."recentFires" FROM json_populate_recordset(NULL::"Tenant", $1) r WHERE t.id = r.id`,
    [JSON.stringify(tenants.map(({ id, recentFires }) => ({ id, recentFires })))],
  )
}

/** Those that an admin has changed. */
export async function readDefaultQuotas(sql: Sql): Promise<Partial<Quotas>> {
  return (await sql.query<Pick<Tenant, 'quotas'>>('SELECT quotas FROM "TenantDefaults" WHERE id = 1'))[0]?.quotas ?? {}
}

export async function saveDefaultQuotas(tx: Transaction, quotas: Partial<Quotas>): Promise<void> {
  const text = 'INSERT INTO "TenantDefaults" (id, quotas) VALUES (1, $1) ON CONFLICT (id) DO UPDATE SET quotas = $1'
  await tx.query(text, [JSON.stringify(quotas)])
}

export type Signer = Pick<Tenant, 'id' | 'key' | 'signingSecret' | 'previousSecret' | 'secretRotatedAt'>

/** What a delivery needs of its tenant. */
export function findSigners(sql: Sql, ids: readonly string[]): Promise<Signer[]> {
  return sql.query(
    `SELECT id, key, "signingSecret", "previousSecret", "secretRotatedAt" FROM "Tenant" WHERE id = ANY($1) AND key IS NOT NULL`,
    [ids],
  )
}
