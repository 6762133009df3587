import { setTimeout as sleep } from 'node:timers/promises'
import type { Db } from '../../db/db.ts'
import { MINUTE } from '../../domain/time.ts'
import { readFeedBounds } from '../../store/cluster/events.ts'
import { eraseEvents, eraseRows, eraseTenants, findDeletedTenants, tenantTables } from '../../store/tenant/erasure.ts'

const TENANTS_AT_ONCE = 100
const BATCH_SIZE = 1000
const EVENT_PAGES_PER_BATCH = 200
const PAUSE_MS = 10

/** Removes all that deleted tenants owned. Their own rows go last, so a pass that is cut off is simply made again. */
export async function eraseDeletedTenants(db: Db, stopping: AbortSignal): Promise<number> {
  const ids = await findDeletedTenants(db, TENANTS_AT_ONCE)
  if (ids.length === 0) return MINUTE
  for (const table of tenantTables) {
    while (!stopping.aborted && (await db.transaction((tx) => eraseRows(tx, table, ids, BATCH_SIZE))) > 0) {
      await sleep(PAUSE_MS)
    }
  }
  const { floor, head } = await readFeedBounds(db)
  for (let after = floor; after < head && !stopping.aborted; after += EVENT_PAGES_PER_BATCH) {
    await db.transaction((tx) => eraseEvents(tx, ids, after, EVENT_PAGES_PER_BATCH))
    await sleep(PAUSE_MS)
  }
  if (!stopping.aborted) await db.transaction((tx) => eraseTenants(tx, ids))
  return 0
}
