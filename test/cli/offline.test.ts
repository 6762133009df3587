import fc from 'fast-check'
import stringWidth from 'string-width'
import { describe, expect, test } from 'vitest'
import { durationSeconds } from '../../src/cli/duration.ts'
import { readInstant } from '../../src/cli/instant.ts'
import { table } from '../../src/cli/output/table.ts'
import { printable, spansOf, textOf } from '../../src/cli/output/text.ts'
import { exactDuration, localTime, relativeTime } from '../../src/cli/output/time.ts'
import { cli } from './terminal.ts'

describe('next', () => {
  test('previews an expression across a clock change, without a server', async () => {
    const { json } = await cli([
      'next',
      '30 2 * * *',
      '--tz',
      'Europe/Berlin',
      '--from',
      '2030-03-30',
      '-n',
      '3',
      '--json',
    ])
    expect(json.occurrences).toEqual([
      '2030-03-30T01:30:00.000Z',
      '2030-03-31T01:00:00.000Z',
      '2030-04-01T00:30:00.000Z',
    ])
  })

  test("prints the times on the zone's own clock", async () => {
    const { out } = await cli(['next', '0 9 * * mon', '--tz', 'Asia/Tokyo', '--from', '2030-01-01'])
    expect(out).toContain('At 09:00 on Monday (Asia/Tokyo)')
    expect(out).toContain('Mon 2030-01-07 09:00:00')
  })

  test('names the fault, and the shell if it may have expanded the stars', async () => {
    expect(await cli(['next', '0 25 * * *'])).toMatchObject({
      code: 1,
      err: expect.stringContaining('hour out of range'),
    })
    expect((await cli(['next', '0', '9', 'README.md', 'docs', 'src'])).err).toContain('Quote the expression')
  })
})

describe('help and usage', () => {
  test('without arguments it prints the help, which fits 80 columns', async () => {
    const { code, out } = await cli([])
    expect(out).toMatch(/list.*\n[\s\S]*status[\s\S]*import/)
    expect(out.split('\n').filter((line) => line.length > 80)).toEqual([])
    expect(code).toBe(0)
  })

  test.each([
    [['lst'], /Did you mean.*list/],
    [['add', 'x', '--every', '5', '--command', 'y'], /--every.*unit/],
    [['add', 'x', '--every', '5m', '--cron', '@daily'], /cannot be used with/],
    [['add', 'x', '--command', 'y'], /Say when/],
    [['add', 'x', '--in', '5m'], /Say what/],
    [['add', 'x', '--in', '5m', '--command', 'y', '--header', 'a: b'], /--header does not go with/],
    [['add', 'x', '--in', '5m', '--message', 'y'], /needs --conversation/],
    [['add', 'x', '--in', '5m', '--command', 'y', '--policy', 'tries=1'], /maxAttempts/],
    [['runs', '--status', 'bad'], /Choose from success/],
    [['runs', '--limit', '0'], /whole number from 1/],
    [['pause'], /Name a job/],
    [['import', 'no-such-file'], /no such file/],
    [['mcp'], /agent's token/],
  ])('%j says what is wrong', async (argv, message) => {
    expect(await cli(argv)).toMatchObject({ code: 1, out: '', err: expect.stringMatching(message) })
  })

  test('with no server it says how to get one, and exits with 2', async () => {
    const { code, err, json } = await cli(['status', '--json'])
    expect(err).toMatch(/cronfire serve.*CRONFIRE_URL/)
    expect(json.error.code).toBe('NO_SERVER')
    expect(code).toBe(2)
  })
})

describe('durations', () => {
  test.each([
    ['45s', 45],
    [' 2H ', 7200],
    ['1h30m', 5400],
    ['1 hour 5 min', 3900],
    ['1.5h', 5400],
    ['2w', 1_209_600],
  ])('%j is %d seconds', (text, seconds) => expect(durationSeconds(text)).toBe(seconds))

  test.each(['', '30', '1h30', '-5m', '500ms', '1month', '0.5s', '1,5h', '99999w'])('%j is refused', (text) => {
    expect(durationSeconds(text)).toBeUndefined()
  })

  test('every duration is read back as it is printed', () => {
    fc.assert(
      fc.property(fc.nat(), (seconds) => durationSeconds(exactDuration(seconds)) === seconds),
      { seed: 1 },
    )
  })
})

describe('times', () => {
  const now = Date.parse('2030-06-01T12:00:00Z')

  test.each([
    ['17:30', '2030-06-01T15:30:00.000Z'],
    ['9:00', '2030-06-02T07:00:00.000Z'],
    ['Monday', '2030-06-02T22:00:00.000Z'],
    ['sat 17:30', '2030-06-08T15:30:00.000Z'],
    ['tomorrow 9:00', '2030-06-02T07:00:00.000Z'],
    ['2031-01-31', '2031-01-30T23:00:00.000Z'],
    ['2031-01-31 09:00', '2031-01-31T08:00:00.000Z'],
    ['2031-01-31T09:00:05.250Z', '2031-01-31T09:00:05.250Z'],
    ['2031-01-31t09:00-0530', '2031-01-31T14:30:00.000Z'],
    ['2030-03-31 02:30', '2030-03-31T01:00:00.000Z'],
    ['2030-10-27 02:30', '2030-10-27T00:30:00.000Z'],
  ])('%s in Berlin is %s', (text, instant) => expect(readInstant(text, 'Europe/Berlin', now)).toBe(instant))

  test.each(['', 'noon', '01/02/2031', '2031-02-29', '2031-04-31 10:00', '25:00', '9', '2031-01-01T00:00+99:00'])(
    '%j is refused',
    (text) => {
      expect(() => readInstant(text, 'UTC', now)).toThrow('Cannot read the time')
    },
  )

  test('every instant is read back from its ISO form', () => {
    const dates = fc.date({ min: new Date('2000-01-01'), max: new Date('2200-01-01'), noInvalidDate: true })
    fc.assert(
      fc.property(dates, (date) => readInstant(date.toISOString(), 'Asia/Tokyo') === date.toISOString()),
      { seed: 1 },
    )
  })

  test('a time is shown as briefly as is unambiguous', () => {
    const today = new Date(2030, 5, 1, 12)
    const dates = [new Date(2030, 5, 1, 9, 30), new Date(2030, 0, 5, 9, 30, 15), new Date(2031, 5, 1)]
    expect(dates.map((date) => localTime(date, today))).toEqual(['09:30', 'Jan 5 09:30:15', 'Jun 1 2031 00:00'])
    const offsets = [0, 5, -200, 1000, -7500, 90_000, 3_456_000]
    expect(offsets.map((seconds) => relativeTime(new Date(now + seconds * 1000), new Date(now)))).toEqual([
      'now',
      'in 5s',
      '3m20s ago',
      'in 17m',
      '2h5m ago',
      'in 1d1h',
      'in 40d',
    ])
  })
})

describe('tables', () => {
  const render = (rows, width) =>
    table(
      rows,
      [
        { title: 'NAME', cell: (name) => name, whenNarrow: 'cut' },
        { title: 'END', cell: () => 'END' },
      ],
      width,
    ).map((line) => printable(spansOf(line).map(textOf).join('')))

  test('columns line up and fit, whatever the text', () => {
    const name = fc.string({
      unit: fc.constantFrom('a', ' ', '営', '🎉', '👩‍💻', 'e\u0301', '\x1b', '\n'),
      maxLength: 40,
    })
    fc.assert(
      fc.property(fc.array(name), fc.integer({ min: 20, max: 100 }), (rows, width) => {
        const widths = new Set(render(rows, width).map((line) => stringWidth(line)))
        expect(widths.size).toBe(1)
        expect([...widths][0]).toBeLessThanOrEqual(width)
      }),
      { seed: 1, numRuns: 50 },
    )
  })
})
