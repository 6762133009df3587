export const SECOND = 1000
export const MINUTE = 60 * SECOND
export const HOUR = 60 * MINUTE
export const DAY = 24 * HOUR

export const later = (time: Date, ms: number): Date => new Date(+time + ms)

export const dateOrNull = (ms: number | null): Date | null => (ms === null ? null : new Date(ms))

export const plural = (count: number, noun: string, nouns = `${noun}s`): string =>
  `${count.toLocaleString('en-US')} ${count === 1 ? noun : nouns}`

/** A rough length of time for a sentence, such as "3 hours". */
export function spanInWords(ms: number): string {
  if (ms >= 2 * DAY) return plural(Math.floor(ms / DAY), 'day')
  if (ms >= 2 * HOUR) return plural(Math.floor(ms / HOUR), 'hour')
  if (ms >= 2 * MINUTE) return plural(Math.floor(ms / MINUTE), 'minute')
  return plural(Math.floor(ms / SECOND), 'second')
}
