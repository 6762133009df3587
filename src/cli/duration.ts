const UNITS: [RegExp, number][] = [
  [/^(s|secs?|seconds?)$/, 1],
  [/^(m|mins?|minutes?)$/, 60],
  [/^(h|hrs?|hours?)$/, 3600],
  [/^(d|days?)$/, 86_400],
  [/^(w|weeks?)$/, 604_800],
]
const PART = /(\d{1,10}(?:\.\d{1,10})?)\s*([a-z]+)\s*/gy
/** The API counts seconds in 32 bits. */
const LONGEST = 2 ** 31 - 1

export const DURATION_ADVICE = 'Write a duration of whole seconds with its unit, such as 45s, 30m, 1h30m or 2d.'

/** The seconds in `90s`, `1h30m` or `2 days`. A bare number is refused, since its unit would be a guess. */
export function durationSeconds(text: string): number | undefined {
  const clean = text.trim().toLowerCase()
  if (clean === '0') return 0
  const parts = [...clean.matchAll(PART)]
  if (!clean || parts.map(([part]) => part).join('') !== clean) return undefined
  const ms = parts.reduce((sum, [, amount, unit = '']) => {
    const size = UNITS.find(([pattern]) => pattern.test(unit))?.[1] ?? Number.NaN
    return sum + Math.round(Number(amount) * size * 1000)
  }, 0)
  return ms % 1000 === 0 && ms / 1000 <= LONGEST ? ms / 1000 : undefined
}
