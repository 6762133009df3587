import type { Period } from '../../spec/except.ts'

export type NamedPeriod = Period & { name?: string }

/** The same time in order and without overlaps, where the earlier period keeps its name. */
export function disjoint(periods: NamedPeriod[]): NamedPeriod[] {
  const result: NamedPeriod[] = []
  for (const period of periods.toSorted((a, b) => a.from - b.from)) {
    const from = Math.max(period.from, result.at(-1)?.until ?? -Infinity)
    if (from < period.until) result.push({ ...period, from })
  }
  return result
}

/** The first of some disjoint periods that has not ended by `time`. */
export function firstOpen(periods: NamedPeriod[], time: number): NamedPeriod | undefined {
  let [low, high] = [0, periods.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if ((periods[middle]?.until ?? Infinity) > time) high = middle
    else low = middle + 1
  }
  return periods[low]
}
