import { expect, test } from 'vitest'
import { DAY } from '../support/api.ts'
import { job, startWithFile } from './files.ts'
import { MESSAGE } from './operator.ts'

const frozen = (key) => job(key, { enabled: false })

async function start() {
  const operator = await startWithFile()
  return {
    ...operator,
    statuses: async () => Object.fromEntries((await operator.json('list')).map(({ name, status }) => [name, status])),
    exported: async () => ({ stdin: (await operator.cronfire('export')).out }),
  }
}

test('an export of paused jobs does not pause them again once they are resumed', async () => {
  const { cronfire, json, file, statuses, exported } = await start()
  await cronfire('import -', { stdin: '0 3 * * * /bin/imported\n' })
  await cronfire(`add added --every 1h ${MESSAGE}`)
  await cronfire('apply', file(job('filed')))
  await cronfire('pause added filed')
  const copy = await exported()
  await cronfire('resume imported added filed')
  expect(await json('apply -', copy)).toMatchObject({ paused: [], unchanged: { length: 3 } })
  expect(await statuses()).toEqual({ imported: 'ACTIVE', added: 'ACTIVE', filed: 'ACTIVE' })

  const elsewhere = await start()
  for (const _ of [1, 2]) await elsewhere.cronfire('apply -', copy)
  expect(Object.values(await elsewhere.statuses())).toEqual(['PAUSED', 'PAUSED', 'PAUSED'])
})

test('an export that is edited to false pauses at its first apply, whatever came before', async () => {
  const { cronfire, json, file, statuses } = await start()
  await cronfire(`add a --every 1h --paused ${MESSAGE}`)
  await cronfire('resume a')
  const [spec] = (await json('export')).jobs
  await cronfire('apply', file({ ...spec, enabled: false }))
  expect(await statuses()).toEqual({ a: 'PAUSED' })
  await cronfire('apply', file(spec))
  expect(await statuses()).toEqual({ a: 'ACTIVE' })
})

test('a freeze ends with the file, under any token, and a dry run only shows it', async () => {
  const { cronfire, json, statuses } = await start()
  const piped = (...jobs) => ({ stdin: JSON.stringify({ jobs }) })
  await cronfire('apply -', piped(job('a'), frozen('b')))
  expect(await json('apply -', piped(frozen('a'), frozen('b')))).toMatchObject({ paused: ['a'], unchanged: ['b'] })
  await cronfire('edit a --max-runs 7')

  const { token } = await json('token create ci --role editor')
  const thawed = { ...piped(job('a', { enabled: true }), job('b')), env: { CRONFIRE_TOKEN: token } }
  expect((await cronfire('apply - --dry-run', thawed)).out).toContain('~ b\n    enabled: false -> true')
  expect(await statuses()).toEqual({ a: 'PAUSED', b: 'PAUSED' })
  expect(await json('apply -', thawed)).toMatchObject({ resumed: ['a', 'b'], unchanged: [] })
  expect(await statuses()).toEqual({ a: 'ACTIVE', b: 'ACTIVE' })
})

test("a person's word outlasts a freeze, whether it came before or during it", async () => {
  const { cronfire, file, statuses, exported } = await start()
  const keys = ['before', 'during', 'resumed']
  await cronfire('apply', file(...keys.map((key) => job(key))))
  await cronfire('pause before')
  await cronfire('apply', file(...keys.map(frozen)))
  expect((await cronfire('pause during')).out).toMatch(/paused by its file.*until it is resumed/)
  await cronfire('resume resumed')
  const expected = { before: 'PAUSED', during: 'PAUSED', resumed: 'ACTIVE' }

  await cronfire('apply -', await exported())
  expect((await cronfire('apply', file(...keys.map(frozen)))).out).toMatch(/resumed .*was resumed/)
  expect(await statuses()).toEqual(expected)
  expect((await cronfire('apply', file(...keys.map((key) => job(key))))).out).toMatch(/during is paused.*resume/)
  expect(await statuses()).toEqual(expected)
  await cronfire('apply', file(...keys.map(frozen)))
  expect((await statuses()).resumed).toBe('PAUSED')
})

test('a job that paused itself is not resumed by the end of a freeze', async () => {
  const { cronfire, file, statuses, server } = await start()
  const lossy = job('a', {
    target: { webhook: { url: 'http://127.0.0.1:9' } },
    policy: { maxAttempts: 1, pauseAfterLosses: 1, pauseAfterSeconds: 0 },
  })
  await cronfire('apply', file(lossy))
  await server.advance(DAY / 24)
  await expect.poll(statuses).toEqual({ a: 'PAUSED' })
  for (const enabled of [true, false, true]) await cronfire('apply', file({ ...lossy, enabled }))
  expect(await statuses()).toEqual({ a: 'PAUSED' })
})

test('of the pauses that no file is on record for, a file takes on only the one that it made the job with', async () => {
  const { cronfire, statuses } = await start()
  await cronfire(`add born --key born --every 1h --paused --label file:shop ${MESSAGE}`)
  await cronfire(`add later --key later --every 1h --label file:shop ${MESSAGE}`)
  await cronfire(`add foreign --key foreign --every 1h --paused ${MESSAGE}`)
  await cronfire('pause later')
  for (const enabled of [false, true]) {
    const jobs = ['born', 'later', 'foreign'].map((key) => job(key, { enabled }))
    await cronfire('apply -', { stdin: JSON.stringify({ name: 'shop', jobs }) })
  }
  expect(await statuses()).toEqual({ born: 'ACTIVE', later: 'PAUSED', foreign: 'PAUSED' })
})

test('a freeze that outlasted the only occurrence is a problem of the file, found before any write', async () => {
  const { cronfire, attempt, file, statuses, server } = await start()
  const once = job('once', { schedule: { at: server.inMs(DAY / 2) } })
  await cronfire('apply', file({ ...once, enabled: false }))
  await server.advance(DAY)
  expect((await attempt('apply', file(once, job('new')))).err).toMatch(/jobs\[0\]\.schedule: .*cannot be resumed/)
  expect(await statuses()).toEqual({ once: 'PAUSED' })
})
