import { coversOwner, scopeOf } from '../../domain/access/scope.ts'
import { holidayDataVersion, holidayRegions } from '../../domain/calendar/holidays.ts'
import { newId } from '../../domain/ids.ts'
import type { Calendar } from '../../domain/model.ts'
import { checkEach, found, refuse } from '../../domain/refusal.ts'
import { quote } from '../../domain/schedule/types.ts'
import { plural } from '../../domain/time.ts'
import { calendar as calendarInput } from '../../spec/except.ts'
import * as calendars from '../../store/calendar/calendars.ts'
import { nameSomeUsers } from '../../store/calendar/users.ts'
import { type Caller, homeIdOf, lockHome } from '../caller.ts'
import { parse } from '../inputs/parse.ts'
import { readIcs } from './read-ics.ts'

const MAX_CALENDARS = { service: 1000, tenant: 100 }
const USERS_NAMED = 3

/** The library would take an unknown region for its whole country. */
async function requireRegion(code: string): Promise<void> {
  const regions = await holidayRegions()
  if (regions.some((region) => region.code === code)) return
  const country = code.split('-')[0]
  const named = regions.find(
    ({ name }) => name.toUpperCase().split(': ').at(-1) === (code === 'UK' ? 'UNITED KINGDOM' : code),
  )
  const similar = named ? [named] : regions.filter((region) => region.code.split('-')[0] === country)
  const advice =
    similar.length > 0 ? `Write ${similar.map((region) => region.code).join(', ')}` : 'Write a code such as US or DE-BY'
  refuse('INVALID_INPUT', `No holidays are known for ${quote(code)}. ${advice}.`, ['holidays'])
}

/** Saving under a name that exists replaces that calendar, for every job that uses it. */
export async function saveCalendar(caller: Caller, input: unknown): Promise<Calendar> {
  const { name, ics: text, ...given } = parse(calendarInput, input)
  if (given.weekdays.length === 7) refuse('INVALID_INPUT', 'weekdays leaves no day of the week free.', ['weekdays'])
  await checkEach(given.holidays, () => [], requireRegion)
  const ics = text?.trim() ? text : null
  const blocks = { ...given, events: ics === null ? null : await readIcs(ics, caller.db.clock.now()) }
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
    const replaced = old && (await calendars.replaceCalendar(tx, old.id, calendar))
    if (replaced) return replaced
    const most = MAX_CALENDARS[(await lockHome(caller, tx)) ? 'tenant' : 'service']
    if ((await calendars.countCalendars(tx, tenantId)) >= most) {
      refuse('QUOTA_EXCEEDED', `There may be ${plural(most, 'calendar')}. Delete one first.`)
    }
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
