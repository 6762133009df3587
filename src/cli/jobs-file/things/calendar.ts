import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { calendar as calendarRules } from '../../../spec/except.ts'
import { CliError } from '../../errors.ts'
import { CalendarSpecDocument, type SaveCalendarInput } from '../../generated/graphql.ts'
import { readInput } from '../../read-input.ts'
import { UnknownCalendar } from '../except.ts'
import { MissingReference } from '../to-input.ts'
import { inAnyCase, type SpecOf, type ThingKind, type Tools, unlessEmpty } from './kind.ts'

type Spec = SpecOf<'calendars'>

async function icsOf({ ics }: Spec, { context, directory }: Tools): Promise<string | undefined> {
  if (ics === undefined) return undefined
  try {
    const text = typeof ics === 'string' ? ics : await readInput(context.io, resolve(directory, ics.fromFile))
    // A download that failed must not free every day.
    if (!text.trim()) throw new CliError('The .ics file is empty.')
    return text
  } catch (error) {
    throw error instanceof CliError ? new MissingReference(['ics'], error.message) : error
  }
}

export const withDates = (periods?: { from: string | Date; until: string | Date }[] | null) =>
  periods?.map(({ from, until }) => ({ from: new Date(from), until: new Date(until) }))

/** As the server would keep it. Line ends differ from one checkout to the next, and mean nothing. */
function evened({ periods, ics, ...rest }: Omit<SaveCalendarInput, 'ics'> & Pick<Spec | SaveCalendarInput, 'ics'>) {
  const given = { ...rest, periods: withDates(periods), ics: typeof ics === 'string' ? ics.replaceAll('\r', '') : null }
  return calendarRules.safeParse(given).data ?? given
}

export const calendars: ThingKind<Spec, SaveCalendarInput> = {
  section: 'calendars',
  kind: 'CALENDAR',
  keyOf: inAnyCase,
  async read(client, name) {
    const { calendarByName: stored } = await client.request(CalendarSpecDocument, { name })
    if (!stored) throw new UnknownCalendar(name)
    return {
      name: stored.name,
      weekdays: unlessEmpty(stored.weekdays),
      holidays: unlessEmpty(stored.holidays),
      dates: unlessEmpty(stored.dates),
      periods: unlessEmpty(stored.periods),
      ics: stored.ics ?? undefined,
    }
  },
  toInput: async (spec, tools) => ({ ...spec, ics: await icsOf(spec, tools) }),
  async compare(input, stored, { context }) {
    await context.client.saveCalendar({ ...input, dryRun: true })
    const before = evened(stored ?? input)
    return Object.entries(evened(input)).flatMap(([field, value]) =>
      isDeepStrictEqual(value, Reflect.get(before, field)) ? [] : field,
    )
  },
  shownAt: (spec, field) => (field === 'ics' ? spec.ics && '…' : Reflect.get(spec, field)),
  save: async (client, input) => (await client.saveCalendar(input)).calendar?.id,
  remove: (client, { id }) => client.deleteCalendar({ id }),
}
