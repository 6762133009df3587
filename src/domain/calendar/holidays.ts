// Public holidays come from date-holidays, whose data is drawn from Wikipedia and licensed CC BY-SA 4.0.
import { createRequire } from 'node:module'
import type Holidays from 'date-holidays'
import { DAY } from '../time.ts'

/** Each year takes milliseconds to work out, so there must be a last one. */
const LAST_YEAR = 2199

/** The data files some days on which a public holiday is observed, such as Veterans Day's, as bank holidays. */
const SUBSTITUTE = /^substitutes | and if /

/** The name of the holiday on a day, counted from 1970. */
export type HolidayOn = (day: number) => string | undefined

export interface Region {
  code: string
  name: string
}

/** It is 13 MB, so nothing loads it until a calendar needs it. */
const library = async () => (await import('date-holidays')).default

export const holidayDataVersion = (): string => createRequire(import.meta.url)('date-holidays/package.json').version

let regions: Region[] | undefined
const lookups = new Map<string, HolidayOn>()

/** Every country, each followed by its regions. */
export async function holidayRegions(): Promise<Region[]> {
  const data = new (await library())()
  const within = (path: string[], above?: string): Region[] => {
    const [country, state, region] = path
    if (region) return []
    const found = !country
      ? data.getCountries('en')
      : state
        ? data.getRegions(country, state, 'en')
        : data.getStates(country, 'en')
    return Object.entries(found ?? {}).flatMap(([part, own]) => {
      const name = above ? `${above}: ${own}` : own
      return [{ code: [...path, part].join('-'), name }, ...within([...path, part], name)]
    })
  }
  regions ??= within([])
  return regions
}

/** `code` is one of `holidayRegions`. */
export async function holidaysOf(code: string): Promise<HolidayOn> {
  const Library = await library()
  const [country = '', state, region] = code.split('-')
  const options: ConstructorParameters<typeof Holidays>[3] = {
    languages: ['en'],
    timezone: 'UTC',
    types: ['public', 'bank'],
  }
  const lookup = lookups.get(code) ?? byYear(new Library({ country, state, region }, options))
  lookups.set(code, lookup)
  return lookup
}

function byYear(holidays: Holidays): HolidayOn {
  const names = new Map<number, string>()
  const years = new Set<number>()

  function learn(year: number): void {
    if (years.has(year) || year > LAST_YEAR) return
    years.add(year)
    for (const { date, start, end, name, type, rule } of holidays.getHolidays(year)) {
      if (type !== 'public' && !SUBSTITUTE.test(rule)) continue
      // A day whose holiday begins at noon is a working day. One that begins the evening before is dated at 00:00.
      const first = Math.ceil(Date.parse(`${date.slice(0, 19).replace(' ', 'T')}Z`) / DAY)
      const length = Math.floor((+end - +start) / DAY)
      for (let day = first; day < first + length; day++) if (!names.has(day)) names.set(day, name)
    }
  }

  return (day) => {
    const date = new Date(day * DAY)
    learn(date.getUTCFullYear())
    // A holiday of several days, or the day on which one is observed, may cross the new year.
    if (date.getUTCMonth() === 0) learn(date.getUTCFullYear() - 1)
    if (date.getUTCMonth() === 11) learn(date.getUTCFullYear() + 1)
    return names.get(day)
  }
}
