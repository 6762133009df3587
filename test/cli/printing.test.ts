import { expect, onTestFinished, test, vi } from 'vitest'
import { maskUrls } from '../../src/cli/output/mask.ts'
import { localTime } from '../../src/cli/output/time.ts'
import { startReceiver } from '../support/receiver.ts'
import { job, startWithFile } from './files.ts'
import { MESSAGE } from './operator.ts'
import { cli } from './terminal.ts'

test.each([
  ['https://token@host/a', 'https://***@host/a'],
  ['postgres://me@corp:p/a?s#s@db:5432/shop', 'postgres://***@db:5432/shop'],
  ['http://[::1]:80/@me?a=1&b=2#access_token=3', 'http://[::1]:80/@me?a=***&b=***'],
  ['See https://host/?c2VjcmV0==.', 'See https://host/?***.'],
  ["curl 'https://host/?a=1' && x&&B=1", "curl 'https://host/?a=***' && x&&B=1"],
  ['http://a/b,amqp://me:pw@c', 'http://a/b,amqp://***@c'],
  ['curl "host/a?day=$(date +%F)&key=k"', 'curl "host/a?day=*** +%F)&key=***"'],
  ['Is https://host:8080/@me up? 0 0 ? * 6#3', 'Is https://host:8080/@me up? 0 0 ? * 6#3'],
])('%s is printed as %s', (text, expected) => {
  expect([maskUrls(text), maskUrls(expected)]).toEqual([expected, expected])
})

test("a URL's credentials and query values are printed only by show and export", async () => {
  const { cronfire, attempt, file, server } = await startWithFile()
  const version = (n, host = 'db') =>
    file(
      job('dump', { target: { command: { command: `pg_dump postgres://app:SECRET${n}@${host}/shop` } } }),
      job('hook', { target: { webhook: { url: `http://127.0.0.1:9/${host}?q=a b&key=SECRET${n}` } } }),
    )
  await cronfire('apply', version(1))
  const onlySecrets = await cronfire('apply', version(2))
  expect(onlySecrets.out).toContain('target.url: a value changes')
  const moved = await cronfire('apply', version(3, 'other'))
  expect(moved.out).toContain('"pg_dump postgres://***@db/shop" -> "pg_dump postgres://***@other/shop"')

  const url = 'http://127.0.0.1:9/?key=SECRET'
  const results = [
    onlySecrets,
    moved,
    await cronfire(`add more --every 1h --webhook ${url} --json`),
    await cronfire('edit dump --max-runs 3 --json'),
    await cronfire('duplicate hook --json'),
    await cronfire('cancel more --yes --json'),
    await cronfire('import - --dry-run', { stdin: `0 3 * * * curl https://me:SECRET${'x'.repeat(80)}@a`, columns: 80 }),
    await attempt(`add bad --every ${url}`),
    await attempt(`show ${url} --json`),
    await attempt(`status --url ${server.url.replace('//', '//me:SECRET@')}`),
    await attempt(`status --json --url ${server.url}?key=SECRET`),
    await cli(['list', '--url', 'ftp://me:SECRET@127.0.0.1'], { env: { CRONFIRE_TOKEN: 't' } }),
  ]
  for (const { out, err } of results) expect(out + err).not.toContain('SECRET')
  for (const asked of ['show hook', 'show dump --json', 'export'])
    expect((await cronfire(asked)).out).toContain('SECRET3')
})

test('add, edit and apply say the schedule in words, also in a dry run', async () => {
  const { cronfire, json, file } = await startWithFile()
  const words = async (cron) => (await json('next --tz UTC', cron)).description
  const [daily, weekly] = ['0 10 * * *', '30 2 * * 1']
  const says = async (cron, command, ...rest) => {
    for (const dry of [['--dry-run'], []]) {
      expect((await cronfire(command, ...rest, ...dry)).out).toContain(await words(cron))
    }
  }
  await says(daily, 'add a --tz UTC --command true --cron', daily)
  await says(weekly, 'edit a --cron', weekly)
  await says(daily, 'apply', file(job('b', { schedule: { cron: daily } })))
  await says(weekly, 'apply', file(job('b', { schedule: { cron: weekly } })))
})

test('edit keeps the zone, a file without one means UTC, and "now" is a time', async () => {
  const { cronfire, json, file } = await startWithFile()
  await cronfire('apply', file(job('a', { schedule: { cron: '@daily', timezone: 'Asia/Tokyo' } })))
  expect((await json('edit a --cron @weekly')).schedule.timezone).toBe('Asia/Tokyo')
  await cronfire('apply', file(job('a', { schedule: { cron: '@weekly' } })))
  expect((await json('show a')).schedule.timezone).toBe('UTC')
  await cronfire(`add soon --at now ${MESSAGE}`)
  await expect.poll(async () => (await json('show soon')).status).toBe('COMPLETED')
})

test('numbers keep their digits through flags, files, export, differences and output', async () => {
  const { cronfire, json } = await startWithFile()
  const receiver = await startReceiver()
  const payload = '{"id":1234567890123456789,"all":[1.10,1.0,1e3,-0,1E+400,0.1234567890123456789]}'
  await cronfire(`add hook --key hook --every 1h --webhook ${receiver.url} --payload ${payload}`)
  await cronfire('edit hook --method PUT')
  for (const command of ['show hook', 'show hook --json', 'export --json']) {
    expect((await cronfire(command)).out.replace(/\s/g, '')).toContain(payload)
  }
  for (const [index, command] of ['export', 'export --json'].entries()) {
    const stdin = (await cronfire(command)).out
    expect(await json('apply -', { stdin })).toMatchObject({ unchanged: ['hook'] })
    await cronfire('apply -', { stdin: stdin.replace(/\bkey"?: "?hook/, `$&${index}`) })
    await cronfire(`run hook${index} --yes --wait`)
    expect(receiver.requests[index].raw).toContain(payload)
    await cronfire(`cancel hook${index} --yes`)
  }
  const stdin = (await cronfire('export')).out.replace('1234567890123456789', '1234567890123456788')
  expect((await cronfire('apply -', { stdin })).out).toMatch(/id: 1234567890123456789.* -> .*id: 1234567890123456788/)
})

test("times are printed by the scheduler's zone rules, not by Node's", async () => {
  const { out } = await cli(['next', '0 9 * * *', '--tz', 'America/Vancouver', '--from', '2027-01-15'])
  expect(out).toContain('Fri 2027-01-15 09:00:00')
  onTestFinished(() => void vi.unstubAllEnvs())
  vi.stubEnv('TZ', 'America/Vancouver')
  expect(localTime('2027-01-15T16:00:00Z', new Date('2027-01-01T12:00:00Z'))).toBe('Jan 15 09:00')
})
