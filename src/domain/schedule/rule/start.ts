// What is settled about a rule as it is saved: where it starts, where its COUNT ends, and whether it may be saved.

import { gainsCount } from '../../../spec/rule-count.ts'
import { DAY, modulo } from '../dates.ts'
import { END_OF_TIME } from '../timeline.ts'
import type { RecurrenceSchedule, Schedule } from '../types.ts'
import { timeOfWall, zoneOf } from '../zone.ts'
import type { Expansion } from './expansion.ts'
import { readLines } from './lines.ts'
import { refuse, wallAt } from './moment.ts'
import type { Parts } from './parts.ts'
import { recurrenceOf } from './recurrence.ts'
import { PERIOD_SECONDS, type Rule } from './rule.ts'

const YEAR = 366 * DAY
const END = Math.floor(END_OF_TIME / 1000)

// The rarest day that people mean, 29 February on a given weekday, comes round within 40 years.
const LONGEST_WAIT_YEARS = 50
const WAITS_CHECKED = 4
const LONGEST_COUNT_YEARS = 100

/** Where a search of so many years ends. Those that INTERVAL leaves out cost nothing, and so do not count. */
const horizon = ({ FREQ, INTERVAL }: Rule, from: number, years: number) =>
  Math.min(END, from + years * YEAR * (PERIOD_SECONDS[FREQ] ? 1 : INTERVAL))

/** The rule as it is stored. A bare one without `startAt` starts now, or keeps the start of the bare one before it. */
export function startRule(given: RecurrenceSchedule, now: number, previous?: Schedule): RecurrenceSchedule {
  const { start, parts } = readLines(given.rule)
  const schedule = start || !parts || given.startAt !== null ? given : withStart(given, parts, now, previous)
  const expansion = parts?.COUNT && schedule.lastWall === undefined && recurrenceOf(schedule).expansion
  if (!expansion) return schedule
  const { rule } = expansion
  const lastWall = expansion.nth((rule.COUNT ?? 1) - 1, rule.start, horizon(rule, rule.start, LONGEST_COUNT_YEARS))
  return lastWall === null ? schedule : { ...schedule, lastWall }
}

function withStart(given: RecurrenceSchedule, parts: Parts, now: number, previous?: Schedule): RecurrenceSchedule {
  const kept = previous?.kind === 'recurrence' && !readLines(previous.rule).start ? previous : undefined
  const zone = zoneOf(given.timezone)
  const second = Math.floor((kept?.startAt ?? now) / 1000)

  // Nobody chose the minute of creation, so BYHOUR=9 means 09:00:00, and BYMINUTE=30 has no seconds.
  const period = PERIOD_SECONDS[parts.FREQ] ?? DAY
  const grain = parts.BYHOUR && !parts.BYMINUTE && period >= 3600 ? 3600 : parts.BYHOUR || parts.BYMINUTE ? 60 : 1
  const started: RecurrenceSchedule =
    kept?.startAt != null && !kept.isStartDefault
      ? { ...given, startAt: kept.startAt }
      : { ...given, startAt: (second - modulo(wallAt(zone, second), grain)) * 1000, isStartDefault: true }
  const expansion = gainsCount(given.rule, kept?.rule) && recurrenceOf(started).expansion
  if (!expansion) return started

  // A new COUNT is not spent on what has passed. To start at a later occurrence leaves the rest as they are.
  const from = wallAt(zone, Math.floor(now / 1000)) + 1
  const hasBegun = expansion.first(expansion.rule.start, from) !== null
  const next = hasBegun && expansion.first(from, horizon(expansion.rule, from, LONGEST_WAIT_YEARS))
  return next ? { ...given, startAt: timeOfWall(zone, next) * 1000, isStartDefault: true } : started
}

/** A start that nobody chose only sets the phase, so the rule has a past before it, unless it counts from there. */
export function withPast(schedule: Schedule): Schedule {
  const hasPast = schedule.kind === 'recurrence' && schedule.isStartDefault && schedule.lastWall === undefined
  return hasPast ? { ...schedule, reachesBack: true } : schedule
}

/** Throws a ScheduleError for a rule that never occurs, or would take long to search. */
export function requireRule(given: RecurrenceSchedule, now: number, previous?: Schedule): void {
  const schedule = startRule(given, now, previous)
  const recurrence = recurrenceOf(schedule)
  if (recurrence.expansion) requireRegular(recurrence.expansion, schedule.lastWall)
  if (recurrence.first(-END, END) === null) refuse('The rule never occurs: UNTIL or EXDATE leaves nothing of it')
}

function requireRegular(expansion: Expansion, lastWall?: number): void {
  const { rule } = expansion
  const end = lastWall ?? rule.UNTIL?.wall ?? END
  for (let waits = 0, from = rule.start; waits < WAITS_CHECKED; waits++) {
    const limit = horizon(rule, from, LONGEST_WAIT_YEARS)
    const wall = expansion.first(from, limit)
    if (wall === null && waits === 0) {
      refuse(`The rule never occurs, or not for ${LONGEST_WAIT_YEARS} years: no time fits all of its parts`)
    }
    if (wall === null && limit < end)
      refuse(`The rule leaves more than ${LONGEST_WAIT_YEARS} years between occurrences`)
    if (wall === null) break
    from = wall - modulo(wall, DAY) + DAY
  }
  if (rule.COUNT && lastWall === undefined) {
    refuse(`COUNT would last more than ${LONGEST_COUNT_YEARS} years; leave it out, or end the rule with UNTIL`)
  }
}
