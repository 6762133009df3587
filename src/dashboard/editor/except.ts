// A job's exceptions as the editor holds them, and back.
import type { Problem } from '../api/action.ts'
import { periodsText, readPeriods } from '../calendars/periods.ts'
import type { Definition_JobFragment as Definition, ExceptInput, Shift } from '../generated/graphql.ts'
import { localZone } from '../ui/zone.ts'

export const NO_EXCEPTIONS = {
  /** With a blank between two. */
  'except.calendarIds': '',
  'except.periods': '',
  'except.shift': 'NONE',
  /** For a schedule without a zone. */
  'except.timezone': localZone,
  /** What overrides a schedule's own zone. The editor only keeps it. */
  'except.override': '',
}

export type ExceptDraft = typeof NO_EXCEPTIONS
type Draft = ExceptDraft & { schedule: string }

export const idsIn = (text: string) => text.split(' ').filter(Boolean)

export const hasOwnZone = ({ schedule }: Draft) => schedule !== 'interval' && schedule !== 'once'

export const hasExceptions = (draft: Draft) => Boolean(draft['except.calendarIds'] || draft['except.periods'])

export function exceptDraft({ except, schedule }: Definition): ExceptDraft {
  if (!except) return NO_EXCEPTIONS
  const ownZone = 'timezone' in schedule ? schedule.timezone : null
  return {
    'except.calendarIds': except.calendars.map(({ id }) => id).join(' '),
    'except.periods': periodsText(except.periods),
    'except.shift': except.shift,
    'except.timezone': except.timezone ?? ownZone ?? '',
    'except.override': (ownZone && except.timezone) ?? '',
  }
}

/** Adds what it cannot read to `problems`. */
export function readExcept(draft: Draft, problems: Problem[]): ExceptInput | null {
  const { periods, flaw } = readPeriods(draft['except.periods'])
  const [calendarIds, shift] = [idsIn(draft['except.calendarIds']), draft['except.shift'] as Shift]
  if (flaw) problems.push({ field: ['except', 'periods'], message: flaw })
  if (calendarIds.length + periods.length > 0) {
    const timezone = draft[hasOwnZone(draft) ? 'except.override' : 'except.timezone'].trim() || null
    return { calendarIds, periods, shift, timezone }
  }
  if (shift !== 'NONE')
    problems.push({ field: ['except', 'shift'], message: 'Choose a calendar or add a period first.' })
  return null
}
