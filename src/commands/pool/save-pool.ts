import { newId } from '../../domain/ids.ts'
import type { Pool } from '../../domain/model.ts'
import { lineOf } from '../../domain/pool/line.ts'
import { refuse } from '../../domain/refusal.ts'
import { quote } from '../../domain/schedule/types.ts'
import { plural } from '../../domain/time.ts'
import { pool as poolInput } from '../../spec/pool.ts'
import { countPools, findPoolByName, findPoolUsers, removePool, storePool } from '../../store/pool/pools.ts'
import { type Caller, homeIdOf, lockHome } from '../caller.ts'
import { parse } from '../inputs/parse.ts'

const MAX_POOLS = { service: 1000, tenant: 100 }

/** Saving under a name that exists replaces that pool's limits. What runs already goes on. */
export function savePool(caller: Caller, input: unknown): Promise<Pool> {
  const { name, maxRunning = null, maxPerSecond = null } = parse(poolInput, input)
  if (maxRunning === null && maxPerSecond === null) {
    refuse('INVALID_INPUT', 'A pool needs maxRunning, maxPerSecond or both.', ['maxRunning'])
  }
  const tenantId = homeIdOf(caller)
  return caller.db.transaction(async (tx) => {
    const most = MAX_POOLS[(await lockHome(caller, tx)) ? 'tenant' : 'service']
    if (!(await findPoolByName(tx, tenantId, name)) && (await countPools(tx, tenantId)) >= most) {
      refuse('QUOTA_EXCEEDED', `There may be ${plural(most, 'pool')}. Delete one first.`)
    }
    const line = lineOf(tenantId, name)
    return storePool(tx, { id: newId('Pool'), name, line, maxRunning, maxPerSecond, lastTurnMs: null, tenantId })
  })
}

export function deletePool(caller: Caller, input: unknown): Promise<Pool> {
  const { name } = parse(poolInput.pick({ name: true }), input)
  const tenantId = homeIdOf(caller)
  return caller.db.transaction(async (tx) => {
    // The deletion waits for any job that is being given the pool, so its users are looked for afterwards.
    const pool = await removePool(tx, tenantId, name)
    if (!pool) refuse('NOT_FOUND', `There is no pool named ${quote(name)}.`, ['name'])
    const user = (await findPoolUsers(tx, tenantId)).find((each) => lineOf(tenantId, each.pool) === pool.line)
    if (!user) return pool
    const message = `This pool is used by “${user.name}”. Take it out of every live job and every workflow first.`
    refuse('IN_USE', message, ['name'])
  })
}
