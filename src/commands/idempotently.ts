import type { Transaction } from '../db/db.ts'
import { sha256 } from '../domain/access/tokens.ts'
import { refuse } from '../domain/refusal.ts'
import { jsonValuesOf, stringifyJson } from '../json.ts'
import { takeTurn } from '../store/cluster/locks.ts'
import { findKey, saveKey } from '../store/job/idempotency.ts'
import { type Caller, homeIdOf } from './caller.ts'
import { parse, text } from './inputs/parse.ts'

export interface Repeatable {
  idempotencyKey?: string | null
  dryRun?: boolean | null
}

/** The order of keys means nothing in JSON, so it is no difference of input. */
const sortKeys = (_: string, value: unknown) =>
  value && typeof value === 'object' && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value

/**
 * Runs `make`, which returns the ids of what it made; or, if the key was used before, returns the same ids again.
 * `ownerOf` then gives the tenant with which the key is erased.
 */
export async function idempotently(
  caller: Caller,
  tx: Transaction,
  operation: string,
  input: Repeatable,
  make: () => Promise<string[]>,
  ownerOf = () => homeIdOf(caller),
): Promise<string[]> {
  if (input.idempotencyKey == null) return make()
  const [{ principal }, homeId] = [caller, homeIdOf(caller)]
  // A person of the service has a set of keys in each tenant. No key that is given starts with a blank.
  const key = (homeId ? ` ${homeId} ` : '') + parse(text(255), input.idempotencyKey, ['idempotencyKey'])
  if (input.dryRun) return make()
  const essence = { ...input, idempotencyKey: null, dryRun: null, expectedVersion: null }
  const inputHash = sha256(stringifyJson(jsonValuesOf([operation, essence]), sortKeys))
  await takeTurn(tx, `key ${principal.id} ${key}`)
  const used = await findKey(tx, principal.id, key)
  if (used?.inputHash === inputHash) return used.resultIds
  if (used) refuse('IDEMPOTENCY_CONFLICT', 'This idempotencyKey was already used with other input.', ['idempotencyKey'])
  const resultIds = await make()
  await saveKey(tx, { principalId: principal.id, key, inputHash, resultIds, createdAt: tx.now, tenantId: ownerOf() })
  return resultIds
}
