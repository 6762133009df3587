import { coversOwner, scopeOf } from '../../domain/access/scope.ts'
import { holidayDataVersion } from '../../domain/calendar/holidays.ts'
import { newId } from '../../domain/ids.ts'
import type { Calendar } from '../../domain/model.ts'
import { found, refuse } from '../../domain/refusal.ts'
import { plural } from '../../domain/time.ts'
import * as calendars from '../../store/calendar/calendars.ts'
import { nameSomeUsers } from '../../store/calendar/users.ts'
import { type Caller, homeIdOf, lockHome } from '../caller.ts'
import { readCalendar } from './read-calendar.ts'

const MAX_CALENDARS = { service: 1000, tenant: 100 }
const USERS_NAMED = 3

/** Saving under a name that exists replaces that calendar, for every job that uses it. */
export async function saveCalendar(caller: Caller, input: { dryRun?: boolean | null }): Promise<Calendar | null> {
  const { name, ics, blocks } = await readCalendar(input, caller.db.clock.now())
  const tenantId = homeIdOf(caller)

  return caller.db.transaction(async (tx) => {
    const calendar: Calendar = {
      id: newId('Calendar'),
      name,
      key: name.toLowerCase(),
      tenantId,
      blocks,
      ics,
      holidayData: blocks.holidays.length > 0 ? holidayDataVersion() : null,
      revision: 1,
      changedSince: null,
      updatedAt: tx.now,
      updatedById: caller.principal.id,
    }
    const old = await calendars.findCalendarByName(tx, tenantId, name)
    if (old && input.dryRun) return null
    const replaced = old && (await calendars.replaceCalendar(tx, old.id, calendar))
    if (replaced) return replaced
    const most = MAX_CALENDARS[(await lockHome(caller, tx)) ? 'tenant' : 'service']
    if ((await calendars.countCalendars(tx, tenantId)) >= most) {
      refuse('QUOTA_EXCEEDED', `There may be ${plural(most, 'calendar')}. Delete one first.`)
    }
    if (input.dryRun) return null
    await calendars.insertCalendar(tx, calendar)
    return calendar
  })
}

export async function deleteCalendar({ db, principal }: Caller, { id }: { id: string }): Promise<Calendar> {
  // Checked first, so that a refused request makes no transaction wait.
  const [head] = await calendars.loadCalendars(db, [id])
  found(head && coversOwner(scopeOf(principal), head) ? head : null, 'calendar')
  return db.transaction(async (tx) => {
    const requireUnused = async () => {
      const names = (await nameSomeUsers(tx, id, USERS_NAMED + 1)).map((name, nth) =>
        nth < USERS_NAMED ? `“${name}”` : 'others',
      )
      const users = new Intl.ListFormat('en-GB').format(names)
      if (users) refuse('IN_USE', `This calendar is used by ${users}. Take it out of every live job first.`, ['id'])
    }
    await requireUnused()
    const calendar = found(await calendars.removeCalendar(tx, id), 'calendar')
    // The deletion has waited for any job that was being given the calendar.
    await requireUnused()
    return calendar
  })
}
