import { expect, test } from 'vitest'
import { job, startWithFile } from './files.ts'
import { MESSAGE, startOperator } from './operator.ts'
import { tempFile } from './terminal.ts'

test('calendars are saved, previewed with, given to jobs and taken back', async () => {
  const { cronfire, attempt, json } = await startOperator()
  expect((await attempt('calendar save off')).err).toMatch(/Say what it blocks/)
  expect((await attempt('calendar save off --ics', tempFile('empty.ics', ''))).err).toMatch(/file is empty/)
  await cronfire('calendar save off --holidays de --weekdays', 'Sat, sun')
  await cronfire('calendar save freeze --period 2040-12-20..2041-01-06 --tz UTC')
  expect((await cronfire('calendar')).out).toMatch(/off +Saturdays, Sundays and the public holidays of DE/)
  expect((await cronfire('calendar regions bayern')).out).toMatch(/DE-BY /)
  const next = async (...words) =>
    (await cronfire('next --tz Europe/Berlin --except off --from 2040-03-29 -n 2', ...words)).out
  expect(await next('0 9 * * *')).toMatch(/Fri 2040-03-30 09:00:00.*left out: Good Friday/)
  expect(await next('0 9 L * *', '--shift', 'previous-day')).toMatch(
    /Thu 2040-03-29 09:00:00.*moved here from 2040-03-31: Saturday/,
  )

  expect((await attempt(`add pay --every 1h --except nope ${MESSAGE}`)).err).toMatch(/No calendar is named "nope"/)
  const added = await json(`add pay --every 1d --tz Asia/Tokyo --except off --shift next-day ${MESSAGE}`)
  expect(added.except).toMatchObject({ calendars: [{ name: 'off' }], shift: 'NEXT_DAY', timezone: 'Asia/Tokyo' })
  expect((await json('calendar show OFF')).jobCount).toBe(1)
  expect((await attempt('calendar delete off')).err).toMatch(/used by “pay”/)
  expect((await cronfire('edit pay --except freeze --dry-run')).out).toMatch(/“off” and “freeze”/)
  expect(
    (await json('edit pay --except freeze --unset except:off --except-period 2041-02-01..2041-02-02')).except,
  ).toMatchObject({
    calendars: [{ name: 'freeze' }],
    periods: [{ from: '2041-01-31T15:00:00.000Z' }],
    shift: 'NEXT_DAY',
    timezone: 'Asia/Tokyo',
  })
  // The days keep their zone under another kind of schedule.
  expect(await json('edit pay --cron @daily')).toMatchObject({
    schedule: { timezone: 'Asia/Tokyo' },
    except: { timezone: null },
  })
  expect((await json('edit pay --every 2d')).except.timezone).toBe('Asia/Tokyo')
  expect((await json('edit pay --unset except')).except).toBeNull()
  await cronfire('calendar delete off')

  const { skipped } = await json('skip pay')
  expect((await json('show pay')).skippedOccurrences).toEqual([skipped])
  expect((await json('skip pay --undo')).nextFireAt).toBe(skipped)
  expect(await json('pause pay --until 2040-01-01 --tz UTC')).toMatchObject([
    { pausedUntil: '2040-01-01T00:00:00.000Z', changed: true },
  ])
  expect(await json('pause pay')).toMatchObject([{ pausedUntil: null, changed: true }])
})

test('a jobs file names calendars, and its export changes nothing', async () => {
  const { cronfire, attempt, json, file } = await startWithFile()
  const periods = [{ from: '2040-01-01T00:00:00+01:00', until: '2040-01-02T00:00:00+01:00' }]
  const path = file(
    job('a', { except: { calendars: ['off'], periods, shift: 'previous-day', timezone: 'Europe/Berlin' } }),
  )
  expect((await attempt('apply', path)).err).toMatch(
    /jobs\.yaml:\d+: jobs\[0\]\.except\.calendars\[0\]: No calendar is named "off"/,
  )
  await cronfire('calendar save off --weekdays sun')
  expect((await cronfire('apply', path)).out).toMatch(/except when blocked by the calendar “off”/)
  expect((await json('apply', path)).unchanged).toEqual(['a'])
  await cronfire('pause a --until 2040-06-15')
  expect((await cronfire('apply', path)).out).toMatch('stays paused until Jun 15 2040')
  const exported = tempFile('exported.yaml', (await cronfire('export')).out)
  expect((await json('apply', exported)).unchanged).toEqual(['a'])
  expect((await json('apply', file(job('a')))).updated).toEqual([{ key: 'a', changedFields: ['except'] }])
})
