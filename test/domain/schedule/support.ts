import { readSchedule, resolveSchedule } from '../../../src/commands/inputs/schedule.ts'
import { nextOccurrences } from '../../../src/domain/schedule/index.ts'

export function cron(expression, timezone = 'UTC', bounds = {}) {
  return { kind: 'cron', expression, timezone, dialect: null, startAt: null, endAt: null, ...bounds }
}

/** A Monday. */
export const NOW = '2027-01-04T13:43:04.500Z'

/** What a job stores for the API's input. */
export function saved(input, { now = NOW, previous = undefined } = {}) {
  return resolveSchedule(readSchedule(input, new Date(now), previous), new Date(now), previous)
}

export const rule = (text, more = {}, circumstances = {}) =>
  saved({ recurrence: { rule: text, ...more } }, circumstances)

/** The field at fault, and the message. */
export function refusalOf(input, circumstances = {}) {
  try {
    return `accepted as ${saved(input, circumstances).kind}`
  } catch (error) {
    const [{ field, message }] = error.errors
    return `${field.at(-1)}: ${message}`
  }
}

export const coming = (schedule, count = 3, from = NOW) =>
  nextOccurrences(schedule, Date.parse(from), count).map((time) =>
    new Date(time).toISOString().replace(/(:00)?\.000Z/, ''),
  )
