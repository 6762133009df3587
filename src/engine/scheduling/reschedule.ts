import type { Db } from '../../db/db.ts'
import { applyClockRegression, applyZoneRules } from '../../domain/job/reschedule.ts'
import { tzdataVersion } from '../../domain/schedule/index.ts'
import { later, MINUTE, SECOND } from '../../domain/time.ts'
import type { Services } from '../../services.ts'
import { noteClockRepaired, resetEventTimes, resetOpenWork } from '../../store/cluster/clock-regression.ts'
import { readCluster, setTzdataVersion } from '../../store/cluster/cluster.ts'
import { findScheduledLineages } from '../../store/job/jobs.ts'
import { type Rule, sweep } from './sweep.ts'

const PAGE_SIZE = 2000
const POLL_MS = 15 * SECOND

/** Applies `rule` to the jobs that the scheduler waits for. Says whether it got through them. */
async function sweepScheduled(db: Db, rule: Rule, which: { zoned: boolean; dueBy?: Date }, stopping?: AbortSignal) {
  for (let after = ''; ; ) {
    const ids = (await findScheduledLineages(db, { ...which, after }, PAGE_SIZE)).map(({ lineageId }) => lineageId)
    if (ids.length === 0) return true
    if (!(await sweep(db, rule, ids, stopping))) return false
    after = ids.at(-1) ?? after
  }
}

/** Computes stored next fires again when what they were computed from has changed: the zone rules, or the clock. */
export class Rescheduler {
  #hasNewRules = false

  constructor(private readonly services: Services) {}

  /** What is due already is put right before the first tick. The rest can follow while the scheduler runs. */
  async prepare(): Promise<void> {
    const { db } = this.services
    this.#hasNewRules = (await readCluster(db)).tzdataVersion !== tzdataVersion()
    if (this.#hasNewRules)
      await sweepScheduled(db, applyZoneRules, { zoned: true, dueBy: later(db.clock.now(), MINUTE) })
  }

  readonly step = async (stopping: AbortSignal): Promise<number> => {
    const { db } = this.services
    if (this.#hasNewRules && (await sweepScheduled(db, applyZoneRules, { zoned: true }, stopping))) {
      await setTzdataVersion(db, tzdataVersion())
      this.#hasNewRules = false
    }
    const { clockJumpedAt } = await readCluster(db)
    if (!clockJumpedAt) return POLL_MS
    await db.transaction(resetOpenWork)
    await resetEventTimes(db)
    if (await sweepScheduled(db, applyClockRegression, { zoned: false }, stopping))
      await noteClockRepaired(db, clockJumpedAt)
    return 0
  }
}
