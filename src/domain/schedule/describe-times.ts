import { amount, clock, consecutive, list, numbered, runs } from './words.ts'

/** Every combination of these, each ascending. */
export type TimesOfDay = { hour: number[]; minute: number[]; second: number[] }

const MOST_TIMES_LISTED = 6

/** Such as "at 09:30 and 17:30". Null if there are too many to list. */
export function listTimes({ hour, minute, second }: TimesOfDay): string | null {
  if (hour.length * minute.length * second.length > MOST_TIMES_LISTED) return null
  const times = hour.flatMap((h) => minute.flatMap((m) => second.map((s) => h * 3600 + m * 60 + s)))
  return `at ${list(times.map((time) => clock(time, !isOnlyZero(second))))}`
}

/** For too many times of day to list. */
export function describeRepeats({ second, minute, hour }: TimesOfDay): string {
  const everyHour = hour.length === 24
  if (isOnlyZero(second) && isOnlyZero(minute)) {
    return evenStep(hour, 24, 'hour') ?? `on the hour at ${list(runs(hour, (value) => clock(value * 3600)))}`
  }
  const hours = everyHour ? '' : `, during ${list(hourRanges(hour))}`
  const atMinutes = `${numbered('minute', minute)}${everyHour ? ' of every hour' : hours}`
  if (isOnlyZero(second)) {
    const step = evenStep(minute, 60, 'minute')
    return step ? step + hours : `at ${atMinutes}`
  }
  const step = evenStep(second, 60, 'second')
  const seconds = step ?? `at ${numbered('second', second)}`
  if (minute.length < 60) return `${seconds} of ${atMinutes}`
  return `${seconds}${step ? '' : ' of every minute'}${hours}`
}

/** "every 15 minutes", only if that holds all round the clock: a step of 35 starts again each hour. */
function evenStep(values: number[], cycle: number, unit: string): string | null {
  const step = cycle / values.length
  return values.every((value, index) => value === index * step) ? `every ${amount(step, unit)}` : null
}

function isOnlyZero(values: number[]): boolean {
  return values.length === 1 && values[0] === 0
}

export function hourRanges(hours: number[]): string[] {
  return consecutive(hours).map(([first, last]) => `${clock(first * 3600)}-${clock(last * 3600 + 3599)}`)
}
