import type { Db } from '../../db/db.ts'
import type { Changes } from '../../domain/changes.ts'
import { applyClockRegression, applyZoneRules } from '../../domain/job/reschedule.ts'
import type { Job } from '../../domain/model.ts'
import { tzdataVersion } from '../../domain/schedule/index.ts'
import { later, MINUTE, SECOND } from '../../domain/time.ts'
import type { Services } from '../../services.ts'
import { change } from '../../store/change.ts'
import { noteClockRepaired, resetEventTimes, resetOpenWork } from '../../store/cluster/clock-regression.ts'
import { readCluster, setTzdataVersion } from '../../store/cluster/cluster.ts'
import { findScheduledLineages, lockJobs } from '../../store/job/jobs.ts'
import { limitBySize } from '../../store/task/batch-size.ts'

const BATCH_SIZE = 500
const POLL_MS = 15 * SECOND

type Rule = (changes: Changes, job: Job) => void

/** Applies `rule` to the jobs that the scheduler waits for, a batch at a time. Says whether it got through them. */
async function sweep(db: Db, rule: Rule, which: { zoned: boolean; dueBy?: Date }, stopping?: AbortSignal) {
  for (let after = ''; !stopping?.aborted; ) {
    const found = await limitBySize(db, await findScheduledLineages(db, { ...which, after }, BATCH_SIZE))
    const ids = found.map(({ lineageId }) => lineageId)
    if (ids.length === 0) return true
    await change(db, 'reschedule', async (tx) => {
      for (const job of await lockJobs(tx, ids)) {
        try {
          rule(tx.changes, job)
        } catch {
          // The scheduler pauses a job whose schedule cannot be read, and says so.
        }
      }
    })
    after = ids.at(-1) ?? after
  }
  return false
}

/** Computes stored next fires again when what they were computed from has changed: the zone rules, or the clock. */
export class Rescheduler {
  #hasNewRules = false

  constructor(private readonly services: Services) {}

  /** What is due already is put right before the first tick. The rest can follow while the scheduler runs. */
  async prepare(): Promise<void> {
    const { db } = this.services
    this.#hasNewRules = (await readCluster(db)).tzdataVersion !== tzdataVersion()
    if (this.#hasNewRules) await sweep(db, applyZoneRules, { zoned: true, dueBy: later(db.clock.now(), MINUTE) })
  }

  readonly step = async (stopping: AbortSignal): Promise<number> => {
    const { db } = this.services
    if (this.#hasNewRules && (await sweep(db, applyZoneRules, { zoned: true }, stopping))) {
      await setTzdataVersion(db, tzdataVersion())
      this.#hasNewRules = false
    }
    const { clockJumpedAt } = await readCluster(db)
    if (!clockJumpedAt) return POLL_MS
    await db.transaction(resetOpenWork)
    await resetEventTimes(db)
    if (await sweep(db, applyClockRegression, { zoned: false }, stopping)) await noteClockRepaired(db, clockJumpedAt)
    return 0
  }
}
