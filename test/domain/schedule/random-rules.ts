import fc from 'fast-check'

export const WEEKDAYS = ['SU', 'MO', 'TU', 'WE', 'TH', 'FR', 'SA']

const often = (arbitrary, oneIn = 3) =>
  fc.oneof({ weight: 1, arbitrary }, { weight: oneIn - 1, arbitrary: fc.constant(undefined) })
const some = (item) => fc.uniqueArray(item, { minLength: 1, maxLength: 3 })
const between = (min, max) => fc.integer({ min, max })
const fromEitherEnd = (max) => fc.oneof(between(1, max), between(-max, -1), fc.constantFrom(1, -1, max))
const never = fc.constant(undefined)

/** The parts of any rule that RFC 5545 allows. */
export const rulesOf = (...frequencies) =>
  fc.constantFrom(...frequencies).chain((FREQ) => {
    const isOneOf = (...names) => names.some((name) => FREQ.startsWith(name))
    const weekdays = some(fc.constantFrom(...WEEKDAYS))
    const numbered = some(fc.tuple(fromEitherEnd(5), fc.constantFrom(...WEEKDAYS)).map((pair) => pair.join('')))
    return fc
      .record({
        FREQ: fc.constant(FREQ),
        INTERVAL: often(isOneOf('SEC', 'MIN') ? between(2, 200) : between(2, 7), 2),
        WKST: often(fc.constantFrom(...WEEKDAYS)),
        COUNT: often(between(1, 40), 5),
        BYMONTH: often(some(between(1, 12)), 5),
        BYWEEKNO: isOneOf('YEAR') ? often(some(fromEitherEnd(51)), 4) : never,
        BYYEARDAY: isOneOf('YEAR', 'HOUR') ? often(some(fromEitherEnd(366)), 6) : never,
        BYMONTHDAY: isOneOf('WEEK') ? never : often(some(fromEitherEnd(31)), 4),
        BYDAY: often(isOneOf('MONTH', 'YEAR') ? fc.oneof(weekdays, numbered) : weekdays),
        BYHOUR: often(some(fc.oneof(between(0, 3), between(0, 23))), 2),
        BYMINUTE: often(some(between(0, 59))),
        BYSECOND: often(some(between(0, 59)), 5),
        BYSETPOS: often(some(fromEitherEnd(3)), 5),
      })
      .filter(({ BYWEEKNO, BYDAY }) => !(BYWEEKNO && /\d/.test(`${BYDAY}`)))
  })

export const textOf = (parts) =>
  Object.entries(parts)
    .flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`))
    .join(';')

/** A clock reading, in milliseconds of a UTC calendar, as a rule writes it. */
export const stamp = (wall) => new Date(wall).toISOString().replace(/[-:]|\..*/g, '')
