import { expect, test } from 'vitest'
import { job, startWithFile } from './files.ts'
import { MESSAGE } from './operator.ts'
import { cli } from './terminal.ts'

const FORTNIGHTLY = 'FREQ=WEEKLY;INTERVAL=2;BYDAY=TU;BYHOUR=9'
const IN_TOKYO = `DTSTART;TZID=Asia/Tokyo:20300101T090000\nRRULE:${FORTNIGHTLY}`

test.each([
  [[FORTNIGHTLY, '--tz', 'Europe/Berlin'], '2030-01-01T08:00:00.000Z'],
  [[IN_TOKYO], '2030-01-01T00:00:00.000Z'],
  [['CRON_TZ=Asia/Tokyo 0 9 2W * *'], '2030-01-02T00:00:00.000Z'],
  [['0 0 12 ? * 4', '--dialect', 'quartz', '--tz', 'UTC'], '2030-01-02T12:00:00.000Z'],
])('next %j needs no server', async (words, first) => {
  const { json } = await cli(['next', ...words, '--from', '2029-12-31T12:00:00Z', '--json'])
  expect(json.occurrences[0]).toBe(first)
})

test('add and edit keep what is not named, and drop a zone or dialect that the new text does not fit', async () => {
  const { cronfire, attempt, json } = await startWithFile()
  await cronfire(`add a --rule ${FORTNIGHTLY} --tz Europe/Berlin ${MESSAGE} --description`, 'For the board')
  expect((await cronfire('show a')).out).toMatch(/For the board.*FREQ=WEEKLY.*Every 2 weeks on Tuesday at 09:00/s)
  expect((await cronfire('list')).out).toContain('Every 2 weeks on Tuesday')
  const { schedule } = await json('show a')
  const edit = async (words, ...rest) => (await json(`edit a ${words}`, ...rest)).schedule
  expect(await edit('--end 2090-01-01')).toMatchObject({
    rule: FORTNIGHTLY,
    timezone: 'Europe/Berlin',
    startAt: schedule.startAt,
  })
  expect(await edit('--rule', IN_TOKYO)).toMatchObject({ timezone: 'Asia/Tokyo', startAt: null })
  expect((await attempt('edit a --cron', '0 0 12 ? * 2')).err).toMatch(/ambiguous/)
  expect(await edit('--dialect quartz --cron', '0 0 12 ? * 2')).toMatchObject({
    dialect: 'QUARTZ',
    timezone: 'Asia/Tokyo',
  })
  expect(await edit('--tz UTC')).toMatchObject({ dialect: 'QUARTZ', timezone: 'UTC' })
  expect(await edit('--cron @daily')).toMatchObject({ dialect: 'STANDARD' })
  expect((await json('edit a --unset description')).description).toBeNull()
})

test('a file applies again without a change, and its export means the same on another server', async () => {
  const { cronfire, json, file } = await startWithFile()
  const path = file(
    job('bare', { schedule: { rule: FORTNIGHTLY, timezone: 'Europe/Berlin' }, description: 'For the board' }),
    job('counted', { schedule: { rule: 'FREQ=DAILY;COUNT=3' } }),
    job('zoned', { schedule: { rule: IN_TOKYO } }),
    job('prefixed', { schedule: { cron: 'CRON_TZ=Asia/Tokyo 0 9 * * *' } }),
    job('spring', { schedule: { cron: '0 0 12 ? * 2', dialect: 'standard' } }),
    job('aws', { schedule: { cron: '0 10 * * ? *' } }),
  )
  await cronfire('apply', path)
  expect((await json('apply', path)).unchanged).toHaveLength(6)
  const copy = { stdin: (await cronfire('export')).out }
  expect((await json('apply -', copy)).unchanged).toHaveLength(6)

  const elsewhere = await startWithFile()
  await elsewhere.cronfire('apply -', copy)
  for (const key of ['bare', 'counted', 'zoned', 'prefixed', 'spring', 'aws']) {
    const { schedule, description } = await json(`show ${key}`)
    expect(await elsewhere.json(`show ${key}`)).toMatchObject({ schedule, description })
  }
})

test('a rule that gains a COUNT does what its dry run says, in its old phase', async () => {
  const { cronfire, json, file } = await startWithFile()
  await cronfire(`add a --rule ${FORTNIGHTLY} --start 2019-01-01 ${MESSAGE}`)
  const { nextFireAt } = await json('show a')
  const dry = await cronfire(`edit a --rule ${FORTNIGHTLY};COUNT=3 --dry-run`)
  const edited = await json(`edit a --rule ${FORTNIGHTLY};COUNT=3`)
  expect(edited.nextOccurrences).toEqual([nextFireAt, expect.any(String), expect.any(String)])
  expect(dry.out).toContain(edited.schedule.description)

  await cronfire('apply', file(job('b', { schedule: { rule: FORTNIGHTLY } })))
  const { startAt } = (await json('show b')).schedule
  const counted = file(job('b', { schedule: { rule: `${FORTNIGHTLY};COUNT=3`, startAt } }))
  expect((await cronfire('apply', counted)).out).toContain((await json('show b')).schedule.description)
  expect((await json('apply', counted)).unchanged).toHaveLength(1)
})
