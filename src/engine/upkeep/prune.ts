import { setTimeout as sleep } from 'node:timers/promises'
import type { Transaction } from '../../db/db.ts'
import { fireIdFloor } from '../../domain/ids.ts'
import { DAY, HOUR, later } from '../../domain/time.ts'
import type { Services } from '../../services.ts'
import { KEYS_LAST_MS } from '../../store/job/idempotency.ts'
import { pruneOrphanLogs } from '../../store/log/chunks.ts'
import * as retention from '../../store/upkeep/retention.ts'

const FIRES_ALWAYS_KEPT = 100
const BATCH_SIZE = 500
/** A page holds up to 500 events. */
const EVENT_PAGES_PER_BATCH = 100
const LINEAGES_PER_BATCH = 200
const PAUSE_MS = 20

/** One pass of retention, in small transactions with a pause between them, so that a tick never waits for it. */
export async function prune({ db, settings }: Services, stopping?: AbortSignal): Promise<void> {
  const now = await db.readClock()
  const ago = (ms: number) => later(now, -ms)
  const drain = async (batch: (tx: Transaction) => Promise<number>) => {
    while (!stopping?.aborted && (await db.transaction(batch)) > 0) await sleep(PAUSE_MS)
  }
  const before = ago(settings.keepFiresDays * DAY)
  await drain((tx) => retention.pruneKeys(tx, ago(KEYS_LAST_MS), BATCH_SIZE))
  await drain((tx) => retention.pruneEvents(tx, ago(settings.keepEventsHours * HOUR), EVENT_PAGES_PER_BATCH))
  await drain((tx) => retention.pruneConfirmations(tx, ago(settings.keepConfirmationsDays * DAY), BATCH_SIZE))
  await drain((tx) => retention.pruneBackfills(tx, before, BATCH_SIZE))
  await drain((tx) => retention.pruneIncidents(tx, before, BATCH_SIZE))
  await drain((tx) => retention.pruneMutes(tx, now, BATCH_SIZE))
  await drain((tx) => retention.pruneLoneNotices(tx, now, BATCH_SIZE))
  await drain((tx) => retention.pruneTallies(tx, before, BATCH_SIZE))
  await drain((tx) => retention.pruneLoneNotifications(tx, before, BATCH_SIZE))
  await drain((tx) => retention.pruneUsage(tx, before, BATCH_SIZE))
  // For a day an expired token is still told from a wrong one, which counts as a failed sign-in.
  await drain((tx) => retention.pruneTokens(tx, ago(DAY), BATCH_SIZE))
  const { keepCompletedJobsDays: completedDays, keepCancelledJobsDays: cancelledDays } = settings
  await drain((tx) => retention.pruneEndedJobs(tx, 'COMPLETED', ago(completedDays * DAY), BATCH_SIZE))
  if (cancelledDays)
    await drain((tx) => retention.pruneEndedJobs(tx, 'CANCELLED', ago(cancelledDays * DAY), BATCH_SIZE))

  const keep = { before, belowId: fireIdFloor(before), alwaysKept: FIRES_ALWAYS_KEPT }
  const successesKept = Math.max(settings.keepSuccesses, FIRES_ALWAYS_KEPT)
  for (let after: string | undefined = ''; after !== undefined && !stopping?.aborted; await sleep(PAUSE_MS)) {
    const ids = await retention.findLongLineages(db, after, FIRES_ALWAYS_KEPT, LINEAGES_PER_BATCH)
    if (ids.length === 0) break
    await drain((tx) => retention.pruneOldFires(tx, ids, keep, BATCH_SIZE))
    for (const surplus of await db.transaction((tx) => retention.findSurpluses(tx, ids, successesKept))) {
      await drain((tx) => retention.pruneSurplus(tx, surplus, BATCH_SIZE))
    }
    after = ids.at(-1)
  }
  await drain(pruneOrphanLogs)
}
