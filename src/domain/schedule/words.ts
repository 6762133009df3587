// The phrases that descriptions are made of.
export const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ')
export const MONTHS = 'January February March April May June July August September October November December'.split(' ')
const ORDINALS = 'first second third fourth fifth'.split(' ')

/** A negative place counts from the end. */
export function ordinal(place: number): string {
  if (place < 0) return place === -1 ? 'last' : `${ordinal(-place)}-to-last`
  const suffix = Math.floor(place / 10) % 10 === 1 ? 'th' : (['th', 'st', 'nd', 'rd'][place % 10] ?? 'th')
  return ORDINALS[place - 1] ?? place + suffix
}

export const monthsInWords = (months: number[]) => list(runs(months, (month) => `${MONTHS[month - 1]}`))

export function numbered(unit: string, values: number[]): string {
  return `${unit}${values.length > 1 ? 's' : ''} ${list(runs(values, String))}`
}

/** Names each value, but only the ends of three or more in a row. */
export function runs(values: number[], name: (value: number) => string): string[] {
  return consecutive(values).flatMap(([first, last]) =>
    last - first > 1 ? `${name(first)} to ${name(last)}` : [...new Set([first, last])].map((value) => name(value)),
  )
}

export function consecutive(values: number[]): [first: number, last: number][] {
  const groups: [number, number][] = []
  for (const value of values) {
    const group = groups.at(-1)
    if (group?.[1] === value - 1) group[1] = value
    else groups.push([value, value])
  }
  return groups
}

export function list(items: string[], conjunction = 'and'): string {
  return items.length > 1 ? `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1)}` : items.join('')
}

export function duration(seconds: number): string {
  if (seconds % 86_400 === 0) return amount(seconds / 86_400, 'day')
  if (seconds % 3600 === 0) return amount(seconds / 3600, 'hour')
  return seconds % 60 === 0 ? amount(seconds / 60, 'minute') : amount(seconds, 'second')
}

export function amount(count: number, unit: string): string {
  return count === 1 ? unit : `${count} ${unit}s`
}

export function clock(secondOfDay: number, withSeconds = false): string {
  return new Date(secondOfDay * 1000).toISOString().slice(11, withSeconds ? 19 : 16)
}

export function instant(time: number): string {
  return new Date(time)
    .toISOString()
    .replace('T', ' ')
    .replace(/(\.000)?Z/, ' UTC')
}
