// How close a schedule's occurrences could ever come, read from its parts. All in seconds on its own clock.
import { DAY, modulo } from './dates.ts'
import { patternOf } from './pattern.ts'
import { wallAt } from './rule/moment.ts'
import { type Recurrence, recurrenceOf } from './rule/recurrence.ts'
import { PERIOD_SECONDS, type Rule } from './rule/rule.ts'
import type { Schedule } from './types.ts'

export interface Spacing {
  /** No two occurrences are closer than this, unless one is among the `added`. */
  least: number
  /** No two different times of day are closer than this, on whichever days they fall. */
  leastInDay: number
  /** A rule's dates beside its pattern, in epoch seconds. */
  added: number[]
}

/** The seconds, minutes and hours that may occur, each ascending. */
type Grid = number[][]

const UNITS = [1, 60, 3600]
const upTo = (length: number) => Array.from({ length }, (_, index) => index)
const gcd = (a: number, b: number): number => (b === 0 ? Math.abs(a) : gcd(b, a % b))

/** The shortest step between the times of a grid that repeats every `period`. */
function leastStep(grid: Grid, period: number): number {
  let [least, spread] = [Infinity, 0]
  grid.forEach((values, level) => {
    const times = values.map((value) => value * (UNITS[level] ?? 1))
    least = Math.min(least, ...times.slice(1).map((time, index) => time - (times[index] ?? 0) - spread))
    spread += Math.max(...times) - Math.min(...times)
  })
  return Math.min(least, period - spread)
}

function spacingOfRule(rule: Rule): { least: number; leastInDay: number; grain: number; first: number } {
  const { FREQ, INTERVAL, BYSECOND = upTo(60), BYMINUTE = upTo(60), BYHOUR = upTo(24) } = rule
  const grid = [BYSECOND, BYMINUTE, BYHOUR]
  const unit = PERIOD_SECONDS[FREQ] ?? DAY
  const step = unit === DAY && FREQ !== 'DAILY' ? DAY : unit * INTERVAL
  const inPeriod = grid.filter((_, level) => (UNITS[level] ?? 0) < unit)
  const offsets = inPeriod.map((values, level) => values.map((value) => value * (UNITS[level] ?? 1)))
  const inAnyDay = leastStep(grid, DAY)
  return {
    least: Math.max(inAnyDay, leastStep(inPeriod, step)),
    leastInDay: Math.max(inAnyDay, leastStep(inPeriod, gcd(step, DAY))),
    // Every time of day is `first` plus a multiple of `grain`.
    grain: offsets.flatMap((times) => times.map((time) => time - (times[0] ?? 0))).reduce(gcd, gcd(step, DAY)),
    first: offsets.reduce((sum, [time = 0]) => sum + time, rule.start - modulo(rule.start, unit)),
  }
}

function spacingOfRecurrence({ expansion, added, zone }: Recurrence): Spacing {
  const walls = added.map((time) => wallAt(zone, time))
  const { least, leastInDay, grain, first } = expansion
    ? spacingOfRule(expansion.rule)
    : { least: Infinity, leastInDay: DAY, grain: DAY, first: walls[0] ?? 0 }
  const withAdded = walls.map((wall) => wall - first).reduce(gcd, grain)
  return { least, leastInDay: added.length > 0 ? withAdded : leastInDay, added }
}

export function spacingOf(schedule: Schedule): Spacing {
  if (schedule.kind === 'once') return { least: Infinity, leastInDay: DAY, added: [] }
  if (schedule.kind === 'recurrence') return spacingOfRecurrence(recurrenceOf(schedule))
  if (schedule.kind === 'interval')
    return { least: schedule.everySeconds, leastInDay: gcd(schedule.everySeconds, DAY), added: [] }
  const { second, minute, hour } = patternOf(schedule.expression, schedule.dialect)
  const least = leastStep([second.values, minute.values, hour.values], DAY)
  return { least, leastInDay: least, added: [] }
}
