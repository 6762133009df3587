import { readFileSync } from 'node:fs'
import { userInfo } from 'node:os'
import { expect, test } from 'vitest'
import { localZone } from '../../src/cli/output/time.ts'
import { startOperator } from './operator.ts'
import { fixture, tempFile } from './terminal.ts'

test('the jobs arrive paused and labelled, the report covers each line, and its command starts them', async () => {
  const { attempt, cronfire, json } = await startOperator()
  const { code, out } = await attempt('import', fixture('web-shop.crontab'))
  expect(code).toBe(1)
  for (const line of [8, 9, 10, 14, 19, 20, 21]) expect(out).toMatch(new RegExp(`^${line} +imported`, 'm'))
  expect(out).toContain('line 15: not imported: @reboot is not supported')
  expect(out).toMatch(/MAILTO.*--overlap allow/s)
  expect(await json('show backup')).toMatchObject({
    status: 'PAUSED',
    labels: ['crontab:web-shop'],
    policy: { missed: 'SKIP' },
    schedule: { expression: '30 2 * * *', timezone: localZone() },
    target: { agent: { name: 'runner' }, envNames: expect.arrayContaining(['SHELL', 'PATH', 'MAILTO']) },
  })

  await cronfire(/^ {2}cronfire (resume .*)$/m.exec(out)[1])
  const jobs = await json('list')
  expect(jobs.map(({ enabled }) => enabled)).toEqual(Array(7).fill(true))
  expect(new Set(jobs.map(({ name }) => name)).size).toBe(7)
})

test('importing twice adds and changes nothing, from a file or a pipe, also after an edit', async () => {
  const { attempt, cronfire, json } = await startOperator()
  const file = fixture('web-shop.crontab')
  await attempt('import', file)
  await cronfire('resume backup')
  await cronfire('edit backup --cron @weekly')
  const before = await json('list')
  await attempt('import', file)
  const { out } = await attempt('import -', { stdin: `\n${readFileSync(file, 'utf8')}` })
  expect(out).toContain('Imported 0 jobs; 7 there already')
  expect(out).toContain('line 10: its job differs in schedule')
  expect((await json('list')).map(({ id, enabled }) => [id, enabled])).toEqual(
    before.map(({ id, enabled }) => [id, enabled]),
  )
})

test("a line for another user never goes to the runner's own agent", async () => {
  const { attempt, cronfire, json } = await startOperator()
  const file = tempFile('site', `@daily ${userInfo().username} mine\n@daily someone-else theirs\n`)
  const runners = async () =>
    (await json('export')).jobs.map(({ target }) => [target.command.command, target.command.agent]).sort()

  expect(await attempt('import --system', file)).toMatchObject({
    code: 1,
    out: expect.stringMatching(/line 2: not imported.*someone-else/),
  })
  expect((await attempt('import --system --user someone-else', file)).err).toContain('a runner of their own')
  expect(await runners()).toEqual([['mine', 'runner']])
  await cronfire('token create second --role agent')
  await attempt('import --system --user someone-else --agent second', file)
  expect(await runners()).toEqual([
    ['mine', 'runner'],
    ['theirs', 'second'],
  ])
})

test('a line that the server refuses does not hold up the others, and no value is printed', async () => {
  const { attempt } = await startOperator()
  const { code, json, out } = await attempt('import - --json', {
    stdin: `KEY=hunter2\n@daily a\n@daily ${'b'.repeat(200_000)}\n`,
  })
  expect(json).toMatchObject({
    entries: [{ line: 2, envNames: ['KEY'] }],
    rejected: [{ line: 3, cause: expect.stringContaining('longer') }],
  })
  expect(out).not.toContain('hunter2')
  expect(code).toBe(1)
})

test('an empty pipe, as from a failed "crontab -l", is an error', async () => {
  const { attempt } = await startOperator()
  expect(await attempt('import -')).toMatchObject({ code: 1, err: expect.stringContaining('no job in standard input') })
})

test("another user's own crontab needs a runner of its own too, and the report says as whom it must run", async () => {
  const { attempt, cronfire, json } = await startOperator()
  const piped = { stdin: '@daily theirs\n' }
  expect((await attempt('import - --user someone-else', piped)).err).toContain('a runner of their own')
  expect(await json('list')).toEqual([])
  await cronfire('token create second --role agent')
  const { out } = await cronfire('import - --user someone-else --agent second', piped)
  expect(out).toContain('running as someone-else with the token of second')
  expect((await json('show theirs')).target.agent.name).toBe('second')
  expect((await cronfire('import -', { stdin: '@daily mine\n' })).out).toContain("running as the crontab's owner")
})
