import { refuse } from '../../domain/refusal.ts'
import { checkCron } from '../../domain/schedule/index.ts'
import { zoneOf } from '../../domain/schedule/zone.ts'
import { type Except, except } from '../../spec/except.ts'
import { parse } from './parse.ts'

/** Null if it blocks nothing. */
export function readExcept(input: unknown): Except | null {
  if (input == null) return null
  const given = parse(except, input, ['except'])
  const flaw = given.timezone && checkCron('@daily', given.timezone)
  if (flaw) refuse('INVALID_INPUT', flaw.message, ['except', 'timezone'])
  if (given.calendarIds.length + given.periods.length > 0) {
    return { ...given, timezone: given.timezone && zoneOf(given.timezone).name }
  }
  if (given.shift === 'NONE') return null
  refuse('INVALID_INPUT', 'shift needs a calendar or a period, or nothing is blocked.', ['except', 'shift'])
}
