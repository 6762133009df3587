import type { Sql, Transaction } from '../../db/db.ts'
import type { Quotas, Tenant } from '../../domain/model.ts'
import { DEFAULT_QUOTAS } from '../../domain/tenant/quotas.ts'

/** The quotas of the tenant `t`, as jsonb: its own, over the admin's defaults, over the built-in ones. */
export const QUOTAS = `((SELECT '${JSON.stringify(DEFAULT_QUOTAS)}'::jsonb || coalesce((SELECT quotas FROM "TenantDefaults" WHERE id = 1), '{}')) || t.quotas)`

export const TENANT_COLUMNS = 't.*, q.*'
export const TENANTS = `"Tenant" t, jsonb_to_record(${QUOTAS})
  q("maxLiveJobs" int, "maxFiresPerHour" int, "maxRunning" int, "minIntervalSeconds" int, "allowedTargets" jsonb)`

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

export async function readDefaultQuotas(sql: Sql): Promise<Partial<Quotas>> {
  return (await sql.query<Pick<Tenant, 'quotas'>>('SELECT quotas FROM "TenantDefaults" WHERE id = 1'))[0]?.quotas ?? {}
}
