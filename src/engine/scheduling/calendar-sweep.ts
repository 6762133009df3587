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
import { sweep } from './sweep.ts'

const CALENDARS_AT_ONCE = 100

/** Loads the holidays that are in use before any fire has to wait for them. */
async function loadHolidays(db: Db): Promise<void> {
  await Promise.all((await findHolidayRegions(db)).map(holidaysOf))
}

export async function prepareHolidays(db: Db): Promise<void> {
  await adoptHolidayData(db, holidayDataVersion())
  await loadHolidays(db)
}

/**
 * Moves the next fires of the jobs whose calendars have been saved. The tick does the same for a job that comes due
 * first, so this is needed only for the occurrences that a save has freed, and for the audit log.
 */
export async function sweepCalendars(db: Db, stopping: AbortSignal): Promise<number> {
  await loadHolidays(db)
  const changed = await findChangedCalendars(db, CALENDARS_AT_ONCE)
  for (const calendar of changed) {
    if (await sweep(db, replan, await findUsers(db, calendar.id), stopping)) await noteSettled(db, calendar)
  }
  return changed.length > 0 ? 0 : MINUTE
}
