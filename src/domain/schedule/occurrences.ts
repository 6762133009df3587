import { countCronTimes, firstCronTime } from './cron.ts'
import { patternOf } from './pattern.ts'
import type { IntervalSchedule, Schedule } from './types.ts'
import { zoneOf } from './zone.ts'

const END_OF_TIME = Date.UTC(10_000, 0) - 1

/** The first occurrence strictly after `after`, or null if there is none by `endAt` or the end of the year 9999. */
export function nextOccurrence(schedule: Schedule, after: number): number | null {
  const from = lowerBound(schedule, after)
  const until = upperBound(schedule, END_OF_TIME)
  if (schedule.kind === 'cron') {
    const { expression, timezone } = schedule
    const second = firstCronTime(patternOf(expression), zoneOf(timezone), secondAfter(from), secondAfter(until))
    return second === null ? null : second * 1000
  }
  const next =
    schedule.kind === 'once'
      ? schedule.runAt
      : schedule.startAt + intervalsUpTo(schedule, from) * schedule.everySeconds * 1000
  return next > from && next <= until ? next : null
}

/** The next `count` occurrences, or as many as are left. */
export function nextOccurrences(schedule: Schedule, after: number, count: number): number[] {
  const occurrences: number[] = []
  while (occurrences.length < count) {
    const next = nextOccurrence(schedule, occurrences.at(-1) ?? after)
    if (next === null) break
    occurrences.push(next)
  }
  return occurrences
}

/** How many occurrences lie in (after, until], and the newest `keep` of them in ascending order. */
export function occurrencesBetween(
  schedule: Schedule,
  after: number,
  until: number,
  keep: number,
): { count: number; newest: number[] } {
  const count = countBetween(schedule, after, until)
  if (count <= keep) return { count, newest: nextOccurrences(schedule, after, count) }
  // Bisect for a time that has exactly `keep` occurrences left, so that the older ones are never listed.
  let [early, late, left] = [Math.floor(after), Math.ceil(until), count]
  while (left > keep && keep > 0) {
    const middle = Math.floor((early + late) / 2)
    const fromMiddle = countBetween(schedule, middle, until)
    if (fromMiddle < keep) late = middle
    else [early, left] = [middle, fromMiddle]
  }
  return { count, newest: nextOccurrences(schedule, early, keep) }
}

function countBetween(schedule: Schedule, after: number, until: number): number {
  const from = lowerBound(schedule, after)
  const to = upperBound(schedule, Math.min(until, END_OF_TIME))
  if (from >= to) return 0
  switch (schedule.kind) {
    case 'cron':
      return countCronTimes(
        patternOf(schedule.expression),
        zoneOf(schedule.timezone),
        secondAfter(from),
        secondAfter(to),
      )
    case 'interval':
      return intervalsUpTo(schedule, to) - intervalsUpTo(schedule, from)
    case 'once':
      return schedule.runAt > from && schedule.runAt <= to ? 1 : 0
  }
}

function lowerBound(schedule: Schedule, after: number): number {
  return schedule.kind === 'once' || schedule.startAt === null ? after : Math.max(after, schedule.startAt - 1)
}

function upperBound(schedule: Schedule, until: number): number {
  return schedule.kind === 'once' || schedule.endAt === null ? until : Math.min(until, schedule.endAt)
}

/** The number of occurrences from `startAt` up to and including `time`. */
function intervalsUpTo({ startAt, everySeconds }: IntervalSchedule, time: number): number {
  return Math.floor((time - startAt) / (everySeconds * 1000)) + 1
}

function secondAfter(time: number): number {
  return Math.floor(time / 1000) + 1
}
