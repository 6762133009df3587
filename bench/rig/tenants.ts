import { type Endpoint, mutate } from './api.ts'
import type { Cronfire } from './cronfire.ts'
import { copyRows, onPostgres } from './seed.ts'

export const keyOf = (number: number) => `tenant-${number}`

/** The editor of a tenant that `seedTenants` made. */
export const editorOf = ({ url }: Endpoint, number: number): Endpoint => ({ url, token: `cf_${keyOf(number)}` })

/** In SQL, the id of the tenant or principal whose number is this expression. */
export const seededId = (prefix: 'ten' | 'usr', number: string) => `'${prefix}_' || lpad((${number})::text, 26, '0')`

/** Has the server make a tenant that may use webhooks, and returns its editor. */
export async function addTenant(server: Endpoint, tenant: string) {
  await mutate(server, 'saveTenantDefaults', { allowedTargets: ['WEBHOOK'] })
  type Issued = { token: string; principal: { id: string } }
  const input = { tenant, role: 'EDITOR' }
  const { token, principal } = await mutate<Issued>(server, 'issueToken', input, 'token principal { id }')
  return { url: server.url, token, id: principal.id }
}

/** Copies a tenant and its editor as the numbers from 0, and returns the editor of that model. */
export async function seedTenants(server: Cronfire, count: number) {
  const model = await addTenant(server, 'model')
  const copy = (table: string, changes: Record<string, string>, which: string, value: string) =>
    copyRows(
      onPostgres(server.postgres.url),
      table,
      changes,
      `"${table}" original, generate_series(0, $1::int - 1) copy WHERE original.${which} = $2`,
      [count, value],
    )
  const tenantId = seededId('ten', 'copy')
  const tokenHash = `translate(encode(sha256(('cf_tenant-' || copy)::bytea), 'base64'), '+/=', '-_')`
  await copy('Tenant', { id: tenantId, key: `'tenant-' || copy` }, 'key', 'model')
  await copy('Principal', { id: seededId('usr', 'copy'), tenantId, tokenHash }, 'id', model.id)
  return model
}

/** Gives each seeded tenant a copy of the model's jobs. */
export async function seedTenantJobs({ postgres: { url } }: Cronfire, count: number) {
  const sql = onPostgres(url)
  const newId = (column: string) => `left("${column}", 14) || lpad(copy::text, 6, '0') || right("${column}", 10)`
  const owned = { lineageId: newId('lineageId'), tenantId: seededId('ten', 'copy') }
  const editor = seededId('usr', 'copy')
  const copy = (table: string, changes: Record<string, string>) =>
    copyRows(
      sql,
      table,
      { ...owned, ...changes },
      `"${table}" original, generate_series(0, $1::int - 1) copy
       WHERE "tenantId" = (SELECT id FROM "Tenant" WHERE key = 'model')`,
      [count],
    )
  await Promise.all([
    copy('CronJob', { id: newId('id'), createdById: editor, changedById: editor }),
    copy('Lineage', { currentJobId: newId('currentJobId') }),
  ])
  await sql('CHECKPOINT')
}
