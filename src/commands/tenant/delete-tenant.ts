import type { Tenant } from '../../domain/model.ts'
import { refuse } from '../../domain/refusal.ts'
import { shutDownTenant } from '../../store/tenant/erasure.ts'
import { findTenantByKey } from '../../store/tenant/tenants.ts'
import type { Caller } from '../caller.ts'
import { parse } from '../inputs/parse.ts'
import { tenantKey } from './save-tenant.ts'

/** Ends the tenant's access and work. The engine then erases its rows. */
export function deleteTenant({ db }: Caller, input: { key: string }): Promise<Tenant> {
  const key = parse(tenantKey, input.key, ['key'])
  return db.transaction(async (tx) => {
    const tenant = (await findTenantByKey(tx, key)) ?? refuse('NOT_FOUND', 'There is no tenant with this key.', ['key'])
    await shutDownTenant(tx, tenant.id)
    tx.hints.add('access').add('halt').add('secrets').add('erasure')
    return tenant
  })
}
