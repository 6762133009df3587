import type { PeriodInput } from '../generated/graphql.ts'
import { instantsOf, isStored } from '../ui/zone.ts'

/** A form holds periods as one text: `from/until`, with a blank between two. A time is as a time field holds it. */
export const periodsText = (periods: { from: string; until: string }[]) =>
  periods.map(({ from, until }) => `${from}/${until}`).join(' ')

export function periodsIn(text: string) {
  return (text ? text.split(' ') : []).map((period) => {
    const [from = '', until = ''] = period.split('/')
    return { from, until }
  })
}

function instantOf(time: string): string | undefined {
  if (!time || isStored(time)) return time || undefined
  const [first] = instantsOf(time)
  return first === undefined ? undefined : new Date(first).toISOString()
}

/** Leaves out empty rows. */
export function readPeriods(text: string): { periods: PeriodInput[]; flaw?: string } {
  const periods: PeriodInput[] = []
  for (const typed of periodsIn(text).filter(({ from, until }) => from || until)) {
    if (!typed.from || !typed.until) return { periods, flaw: 'Give each period a date and a time at both ends.' }
    const [from, until] = [instantOf(typed.from), instantOf(typed.until)]
    if (!from || !until) return { periods, flaw: 'The clocks skip one of these times.' }
    if (until <= from) return { periods, flaw: 'A period must end after it starts.' }
    periods.push({ from, until })
  }
  return { periods }
}
