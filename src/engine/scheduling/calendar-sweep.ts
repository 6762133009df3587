import { setTimeout as sleep } from 'node:timers/promises'
import type { Db } from '../../db/db.ts'
import { holidayDataVersion, holidaysOf } from '../../domain/calendar/holidays.ts'
import { replan } from '../../domain/job/replan.ts'
import { MINUTE } from '../../domain/time.ts'
import {
  adoptHolidayData,
  findChangedCalendars,
  findHolidayRegions,
  findUsers,
  noteSettled,
} from '../../store/calendar/users.ts'
import { change } from '../../store/change.ts'
import { findExistingLineages, lockJobs } from '../../store/job/jobs.ts'
import { limitBySize } from '../../store/task/batch-size.ts'

/** Small, because a job that comes due waits for the batch that holds its lock. */
const BATCH_SIZE = 200
const BATCH_MS = 10
const CALENDARS_AT_ONCE = 100
const LOCKED_MS = 50

/** Loads the holidays that are in use before any fire has to wait for them. */
async function loadHolidays(db: Db): Promise<void> {
  await Promise.all((await findHolidayRegions(db)).map(holidaysOf))
}

export async function prepareHolidays(db: Db): Promise<void> {
  await adoptHolidayData(db, holidayDataVersion())
  await loadHolidays(db)
}

/** Returns the lineages that it got to. It waits for no lock, as a herd that is served ahead would give way to that. */
async function replanSome(db: Db, ids: string[]): Promise<Set<string>> {
  const fitting = await limitBySize(
    db,
    ids.map((lineageId) => ({ lineageId })),
  )
  return change(db, 'replan', async (tx) => {
    const jobs = await lockJobs(
      tx,
      fitting.map(({ lineageId }) => lineageId),
      true,
    )
    const deadline = performance.now() + BATCH_MS
    const done = new Set<string>()
    for (const job of jobs) {
      if (done.size > 0 && performance.now() > deadline) break
      done.add(job.lineageId)
      try {
        replan(tx.changes, job)
      } catch {
        // The scheduler pauses a job whose schedule cannot be read, and says so.
      }
    }
    return done
  })
}

/** Says whether it got through them. */
async function replanAll(db: Db, lineageIds: string[], stopping: AbortSignal): Promise<boolean> {
  for (let ids = lineageIds; ids.length > 0; ) {
    const left: string[] = []
    for (let start = 0; start < ids.length; start += BATCH_SIZE) {
      if (stopping.aborted) return false
      const batch = ids.slice(start, start + BATCH_SIZE)
      const began = performance.now()
      const done = await replanSome(db, batch)
      left.push(...batch.filter((id) => !done.has(id)))
      // Half of the time is left to the fires.
      await sleep(Math.min(performance.now() - began, LOCKED_MS))
    }
    ids = await findExistingLineages(db, left)
    if (ids.length > 0) await sleep(LOCKED_MS)
  }
  return true
}

/**
 * Moves the next fires of the jobs whose calendars have been saved. The tick does the same for a job that comes due
 * first, so this is needed only for the occurrences that a save has freed, and for the audit log.
 */
export async function sweepCalendars(db: Db, stopping: AbortSignal): Promise<number> {
  await loadHolidays(db)
  const changed = await findChangedCalendars(db, CALENDARS_AT_ONCE)
  for (const calendar of changed) {
    if (await replanAll(db, await findUsers(db, calendar.id), stopping)) await noteSettled(db, calendar)
  }
  return changed.length > 0 ? 0 : MINUTE
}
