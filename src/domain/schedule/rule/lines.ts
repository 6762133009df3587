// Reads the DTSTART, RRULE, RDATE and EXDATE lines of RFC 5545.
import { otherNotation } from '../other-notations.ts'
import { quote } from '../types.ts'
import { type Moment, readMoment, refuse } from './moment.ts'
import { type Parts, readParts } from './parts.ts'

export interface Lines {
  start: Moment | null
  parts: Parts | null
  added: Moment[]
  excluded: Moment[]
}

// A property may also follow a blank or a written-out \n, as tools that keep a rule on one line have it.
const PROPERTY_START = /(?<=\s)(?=(?:DTSTART|DTEND|DURATION|RRULE|RDATE|EXDATE|EXRULE)[:;])/i
const PROPERTY = /^([A-Z-]+)((?:;[^:"]*(?:"[^"]*"[^:"]*)*)?):(.*)$/is

export function readLines(text: string): Lines {
  const lines: Lines = { start: null, parts: null, added: [], excluded: [] }
  for (const line of split(text)) {
    const [, name = '', parameters = '', value = ''] = PROPERTY.exec(line) ?? []
    const zone = /;TZID="?([^;"]*)/i.exec(parameters)?.[1]?.trim() ?? null
    const property = name.toUpperCase() || (/\bFREQ\s*=/i.test(line) ? 'RRULE' : '')
    if (property === 'DTSTART') {
      if (lines.start) refuse('The rule has two DTSTART lines')
      lines.start = readMoment(property, value, zone)
    } else if (property === 'RRULE') {
      if (lines.parts) refuse('The rule has two RRULE lines; make a job for each')
      lines.parts = readParts(name ? value : line)
    } else if (property === 'RDATE' || property === 'EXDATE') {
      const moments = property === 'RDATE' ? lines.added : lines.excluded
      // Of a period, only the start matters to a job, just as an event's end does not.
      for (const item of value.split(',')) moments.push(readMoment(property, item.replace(/\/.*/s, ''), zone))
    } else if (property !== 'DTEND' && property !== 'DURATION') refuse(explain(property, line))
  }
  if (!lines.parts && !(lines.start && lines.added.length > 0)) {
    refuse('The rule needs a FREQ, as in FREQ=WEEKLY;BYDAY=TU, or a DTSTART with RDATE lines')
  }
  return lines
}

/** An indented line continues the one before, unless it starts a property. */
function split(text: string): string[] {
  const properties = text.replace(/\\r\\n|\\n|\r\n?/g, '\n').split(PROPERTY_START)
  const lines = properties.flatMap((property) => property.replace(/\n[ \t](?![ \t]*FREQ=)/gi, '').split('\n'))
  return lines.map((line) => line.trim()).filter(Boolean)
}

function explain(property: string, line: string): string {
  if (property === 'EXRULE') return 'RFC 5545 has dropped EXRULE; narrow the RRULE, or list the times in EXDATE'
  if (/^(@[a-z]+$|cron\(|[\d*]\S* \S+ \S+ \S+ \S)/i.test(line)) {
    return 'This is a cron expression, not a rule; give it as the expression of a cron schedule'
  }
  const advice = 'a rule is FREQ=… alone, or DTSTART, RRULE, RDATE and EXDATE lines'
  return otherNotation(line.slice(0, 200)) ?? `Cannot read ${quote(line)}; ${advice}`
}
