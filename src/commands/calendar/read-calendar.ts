import { holidayRegions } from '../../domain/calendar/holidays.ts'
import type { Calendar } from '../../domain/model.ts'
import { checkEach, refuse } from '../../domain/refusal.ts'
import { quote } from '../../domain/schedule/types.ts'
import { calendar as calendarInput } from '../../spec/except.ts'
import { parse } from '../inputs/parse.ts'
import { readIcs } from './read-ics.ts'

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

export async function readCalendar(input: unknown, now: Date): Promise<Pick<Calendar, 'name' | 'ics' | 'blocks'>> {
  const { name, ics: text, ...given } = parse(calendarInput, input)
  if (given.weekdays.length === 7) refuse('INVALID_INPUT', 'weekdays leaves no day of the week free.', ['weekdays'])
  await checkEach(given.holidays, () => [], requireRegion)
  const ics = text?.trim() ? text : null
  const blocks = { ...given, events: ics === null ? null : await readIcs(ics, now) }
  return { name, ics, blocks }
}
