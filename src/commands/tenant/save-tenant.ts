import { z } from 'zod'
import type { Transaction } from '../../db/db.ts'
import { newId } from '../../domain/ids.ts'
import type { Quotas, Tenant } from '../../domain/model.ts'
import { refuse } from '../../domain/refusal.ts'
import { DEFAULT_QUOTAS, patchQuotas } from '../../domain/tenant/quotas.ts'
import { MAX_INT } from '../../spec/values.ts'
import { takeTurn } from '../../store/cluster/locks.ts'
import * as tenants from '../../store/tenant/tenants.ts'
import { newSigningSecret } from '../../targets/webhook/signature.ts'
import { allowedTargets } from '../access/principals.ts'
import type { Caller } from '../caller.ts'
import { integer, parse, text } from '../inputs/parse.ts'

/** It travels in a header. */
export const tenantKey = text(255).regex(/^[ -~]*$/, 'must be printable ASCII')

const quotasInput = z.object({
  maxLiveJobs: integer(0, MAX_INT).nullish(),
  maxFiresPerHour: integer(0, MAX_INT).nullish(),
  maxRunning: integer(1, MAX_INT).nullish(),
  minIntervalSeconds: integer(0, MAX_INT).nullish(),
  allowedTargets: allowedTargets.nullish(),
})

/** Locks the tenant with this key, which is made if it is new. */
export async function ensureTenant(tx: Transaction, key: string): Promise<Tenant> {
  await tenants.addTenant(tx, { id: newId('Tenant'), key, signingSecret: newSigningSecret() })
  return (await tenants.lockTenantByKey(tx, key)) ?? refuse('NOT_FOUND', 'The tenant has just been deleted.')
}

const announceQuotas = (tx: Transaction) => tx.hints.add('access').add('places')

export function saveTenant({ db }: Caller, input: { key: string }): Promise<Tenant> {
  const [key, patch] = [parse(tenantKey, input.key, ['key']), parse(quotasInput, input)]
  return db.transaction(async (tx) => {
    const tenant = await ensureTenant(tx, key)
    const isChanged = await tenants.saveQuotas(tx, tenant.id, patchQuotas(tenant.quotas, patch))
    // No node knows a new tenant yet.
    if (isChanged && +tenant.createdAt !== +tx.now) announceQuotas(tx)
    return (await tenants.findTenantByKey(tx, key)) ?? tenant
  })
}

export function saveTenantDefaults({ db }: Caller, input: object): Promise<Quotas> {
  const patch = parse(quotasInput, input)
  return db.transaction(async (tx) => {
    await takeTurn(tx, 'tenant defaults')
    const quotas = patchQuotas(await tenants.readDefaultQuotas(tx), patch)
    await tenants.saveDefaultQuotas(tx, quotas)
    announceQuotas(tx)
    return { ...DEFAULT_QUOTAS, ...quotas }
  })
}
