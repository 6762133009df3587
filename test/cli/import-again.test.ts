import { expect, test } from 'vitest'
import { startOperator } from './operator.ts'
import { tempFile } from './terminal.ts'

async function startImporter() {
  const operator = await startOperator()
  const load = (stdin, flags = '') => operator.attempt(`import - ${flags}`.trim(), { stdin })
  const start = ({ out }) => operator.cronfire(/^ {2}cronfire (resume .*)$/m.exec(out)[1])
  async function jobs() {
    const shown = await Promise.all((await operator.json('list')).map(({ id }) => operator.json('show', id)))
    return shown
      .map((job) => `${job.schedule.expression} ${job.target.command}${job.enabled ? '' : ' (paused)'}`)
      .sort()
  }
  return { ...operator, load, start, jobs }
}

test('a line with another schedule can replace its job, which keeps its name, zone, timeout and state', async () => {
  const { load, start, jobs, cronfire, json } = await startImporter()
  await start(await load('@daily backup\n@hourly backup\n', '--tz Asia/Tokyo'))
  await cronfire('edit backup --name dump --timeout 60s')
  const { code, out } = await load('@hourly backup\n@weekly backup\n', '--changed replace')
  expect(code).toBe(0)
  expect(out).toMatch(/line 2: .*dump.*@daily backup/)
  expect(await jobs()).toEqual(['@hourly backup', '@weekly backup'])
  expect(await json('show dump')).toMatchObject({
    schedule: { timezone: 'Asia/Tokyo' },
    target: { commandTimeoutSeconds: 60 },
  })
  expect((await load('@hourly backup\n@weekly backup\n')).out).toContain('2 there already')
})

test('a line that may be a change or an addition waits until the caller says which', async () => {
  const { load, start, jobs } = await startImporter()
  await start(await load('@daily dump shop\n'))
  expect(await load('@daily dump shop --fast\n')).toMatchObject({
    code: 1,
    out: expect.stringMatching(/line 1: not imported: .*dump.*--changed replace.*--changed add/s),
  })
  expect(await jobs()).toEqual(['@daily dump shop'])
  expect((await load('@weekly dump shop%other input\n')).out).toContain('--changed add')
  await load('@daily dump shop --fast\n', '--changed replace')
  expect(await jobs()).toEqual(['@daily dump shop --fast'])
  await start(await load('@daily dump blog\n', '--changed add'))
  expect(await jobs()).toEqual(['@daily dump blog', '@daily dump shop --fast'])
})

test('a job whose line has left the crontab goes on, and the next step starts none that a person paused', async () => {
  const { load, start, jobs, cronfire, json } = await startImporter()
  await start(await load('@daily a\n@weekly b\n'))
  await cronfire('pause b')
  const second = await load('@monthly c\n')
  expect(second.out).toMatch(/not in this crontab: (a, b|b, a)/)
  await start(second)
  expect(await jobs()).toEqual(['@daily a', '@monthly c', '@weekly b (paused)'])
  expect((await json('show c')).policy.pauseAfterLosses).toBe(0)
})

test.each(['', '--label shared'])("the next step starts one runner's jobs only (%s)", async (flags) => {
  const { load, start, jobs, cronfire } = await startImporter()
  await cronfire('token create second --role agent')
  const first = await load('@daily first\n', flags)
  const second = await load('@daily second\n', `--agent second ${flags}`.trim())
  expect(second.out).not.toContain('not in this crontab')
  await start(flags ? second : first)
  expect(await jobs()).toEqual(
    flags ? ['@daily first (paused)', '@daily second'] : ['@daily first', '@daily second (paused)'],
  )
})

test('--tz is the zone of the lines without CRON_TZ, and --changed replace corrects it and the variables', async () => {
  const { load, json } = await startImporter()
  const crontab = '@daily a\nCRON_TZ=Asia/Tokyo\n@daily b\n'
  const zones = async () => [(await json('show a')).schedule.timezone, (await json('show b')).schedule.timezone]
  expect(await load(crontab, '--tz BST')).toMatchObject({ code: 1, err: expect.stringContaining('unknown time zone') })
  await load(crontab, '--tz Europe/Rome')
  expect(await zones()).toEqual(['Europe/Rome', 'Asia/Tokyo'])
  expect((await load(crontab, '--tz Europe/London')).out).toMatch(/line 1: its job differs.*--changed replace/s)
  await load(`A=1\n${crontab}`, '--tz Europe/London --changed replace')
  expect(await zones()).toEqual(['Europe/London', 'Asia/Tokyo'])
  expect((await json('show a')).target.envNames).toEqual(['A'])
  // Without its CRON_TZ, a line no longer has that zone.
  await load('@daily a\n@daily b\n', '--tz Europe/London --changed replace')
  expect(await zones()).toEqual(['Europe/London', 'Europe/London'])
})

test("a changed line finds its job under a label without the runner's name", async () => {
  const { load, start, jobs, cronfire } = await startImporter()
  await cronfire('token create second --role agent')
  await start(await load('@daily backup\n', '--agent second --label crontab'))
  await load('@weekly backup\n', '--agent second --changed replace')
  expect(await jobs()).toEqual(['@weekly backup'])
})

test.each([
  ['at another time', '0 1 * * * sync', '0 13 * * * sync'],
  ['with other variables', 'APP=shop\n0 1 * * * ./tidy $APP', 'APP=blog\n0 1 * * * ./tidy $APP'],
  ['at another time and with other variables', 'APP=shop\n0 1 * * * ./tidy $APP', 'APP=blog\n0 4 * * * ./tidy $APP'],
])('the same command %s takes no job away, and can be added', async (_, first, second) => {
  const { load, start, jobs, json } = await startImporter()
  await start(await load(first))
  const ids = async () => (await json('list')).map(({ id }) => id)
  const [id] = await ids()
  expect(await load(second)).toMatchObject({ code: 1, out: expect.stringMatching(/not imported: .*--changed add/s) })
  expect(await ids()).toEqual([id])

  await start(await load(second, '--changed add'))
  expect(await jobs()).toEqual([first, second].map((crontab) => crontab.split('\n').at(-1)).sort())
  for (const crontab of [first, second]) {
    expect((await load(crontab, '--json')).json.entries).toMatchObject([{ outcome: 'already imported', differsIn: [] }])
  }
  expect((await load(first, '--json')).json.entries[0].id).toBe(id)
})

test("another crontab's job is never taken for the same line's, and is named if it runs the same command", async () => {
  const { load, start, jobs } = await startImporter()
  await start(await load('APP=shop\n@daily tidy', '--label shop'))
  expect(await load('APP=blog\n@daily tidy', '--label blog')).toMatchObject({ code: 1 })
  const { out } = await load('APP=blog\n@weekly tidy', '--label blog --changed replace')
  expect(out).toMatch(/line 2: the job tidy \(@daily\) runs the same command/)
  expect(await jobs()).toEqual(['@daily tidy', '@weekly tidy (paused)'])
})

test('a replaced job keeps its key, so its jobs file makes no second one, and the report names that file', async () => {
  const { load, start, jobs, cronfire } = await startImporter()
  await start(await load('0 6 * * * report'))
  const file = tempFile('jobs.yaml', `name: shop\n${(await cronfire('export')).out}`)
  await cronfire('apply', file)
  const { out } = await load('0 7 * * MON report', '--changed replace')
  expect(await load('0 7 * * MON report')).toMatchObject({ code: 0, out: expect.stringContaining('1 there already') })
  await cronfire('apply', file)
  expect(await jobs()).toEqual(['0 6 * * * report'])
  expect(out).toMatch(/line 1: .*file:shop.*next apply/s)
})

test('a line that returns beside the one that replaced it gets a job of its own, once', async () => {
  const { load, start, jobs } = await startImporter()
  await start(await load('0 6 * * * report'))
  await load('0 7 * * * report', '--changed replace')
  const crontab = '0 6 * * * report\n0 6 * * * report\n0 7 * * * report'
  await start(await load(crontab))
  expect((await load(crontab)).out).toContain('Imported 0 jobs; 3 there already, 0 not')
  expect(await jobs()).toEqual(crontab.split('\n'))
})
