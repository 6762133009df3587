// What needs the built command line as a process of its own.
import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { expect, onTestFinished, test } from 'vitest'
import { localRunnerToken } from '../../src/cli/runner-token.ts'
import { createClient } from '../../src/client/index.ts'
import { until } from '../support/api.ts'
import { scratchDirectory } from '../support/database.ts'
import { BIN, runCronfire, startProcess } from '../support/process.ts'
import { startReceiver } from '../support/receiver.ts'
import { quickDatabase, startOperator } from './operator.ts'
import { cli } from './terminal.ts'

test('a crontab is imported and runs; its failing line is found with status, explained by why, and run again', async () => {
  const { server, cronfire, attempt, json } = await startOperator()
  const home = scratchDirectory()
  const stdin = `MAILTO=ops@example.com
HOME=${home}
GREETING="good morning"
30 2 * * *\t(echo "$GREETING 100\\%"; cat) > report.txt%line one%line two
30 2 * * *\tcat ledger.csv
`
  const imported = await cronfire('import -', { stdin })
  await cronfire(/^ {2}cronfire (resume .*)$/m.exec(imported.out)[1])

  // This server, whose clock can be moved, was not started by `serve`, which writes that file.
  const { dataDir } = server.database
  writeFileSync(join(dataDir, 'url'), server.url)
  const runner = runCronfire(['runner'], { env: { CRONFIRE_DATA_DIR: dataDir, CRONFIRE_ADMIN_TOKEN: server.token } })
  await server.advanceTo((await json('show cat')).nextFireAt)
  await until(() => /SUCCESS +echo/.test(runner.output.stdout) && /FAILED +cat/.test(runner.output.stdout))
  expect(readFileSync(join(home, 'report.txt'), 'utf8')).toBe('good morning 100%\nline one\nline two\n')

  expect(await attempt('status')).toMatchObject({
    code: 1,
    out: expect.stringMatching(/1 failing.*FAILING.*cronfire why cat/s),
  })
  expect((await cronfire('why cat')).out).toMatch(/Exited with code 1.*ledger\.csv: No such file/s)

  writeFileSync(join(home, 'ledger.csv'), 'all in order\n')
  expect((await cronfire('run cat --yes --wait')).out).toContain('all in order')
  expect((await cronfire('status')).out).toContain('none failing')
  expect(await runner.kill('SIGTERM')).toMatchObject({ code: 0 })
})

test('local tokens go only where they belong', async () => {
  const database = await quickDatabase()
  const { dataDir } = database
  const { url } = await startProcess(database, { env: { CRONFIRE_ADMIN_TOKEN: '' } })
  const env = { CRONFIRE_DATA_DIR: dataDir }
  const adminToken = readFileSync(join(dataDir, 'admin-token'), 'utf8')

  const elsewhere = await startReceiver()
  expect((await cli(['list', '--url', elsewhere.url], { env })).err).toContain('Set CRONFIRE_TOKEN')
  expect(elsewhere.requests).toEqual([])
  expect((await cli(['list', '--url', `${url}/graphql`], { env })).code).toBe(0)

  for (const CRONFIRE_TOKEN of [undefined, adminToken]) {
    expect(await cli(['mcp'], { env: { ...env, CRONFIRE_TOKEN } })).toMatchObject({
      code: 1,
      err: expect.stringContaining("agent's token"),
    })
  }
  const CRONFIRE_TOKEN = (await cli(['token', 'create', 'bot', '--role', 'agent'], { env })).out
  const mcp = new Client({ name: 'test', version: '1' })
  onTestFinished(() => mcp.close())
  await mcp.connect(
    new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp'], env: { ...env, CRONFIRE_TOKEN } }),
  )
  expect((await mcp.callTool({ name: 'list_jobs', arguments: {} })).isError).toBeFalsy()

  const admin = createClient({ url, token: adminToken })
  const first = await localRunnerToken(admin, dataDir)
  expect(await localRunnerToken(admin, dataDir)).toBe(first)
  expect(statSync(join(dataDir, 'runner-token')).mode & 0o777).toBe(0o600)
  expect(await createClient({ url, token: first }).viewer()).toMatchObject({ name: 'runner', role: 'AGENT' })
})

test('a local runner does not lock out one that works elsewhere', async () => {
  const { server, cronfire, json, claim } = await startOperator()
  const { token } = await json('token create runner --role agent')
  await cronfire('add job --every 1h --command true')
  await cronfire('run job --yes')
  const { report } = await claim(token, { commands: true })
  await until(
    async () => (await server.query('{ principals { nodes { lastSeenAt } } }')).principals.nodes[0].lastSeenAt,
  )

  const { dataDir } = server.database
  writeFileSync(join(dataDir, 'url'), server.url)
  const admin = createClient({ url: server.url, token: server.token })
  await expect(localRunnerToken(admin, dataDir)).rejects.toThrow(/CRONFIRE_TOKEN.*cronfire token rotate runner/)
  expect(await localRunnerToken(admin, dataDir, token)).toBe(token)
  await report({ status: 'SUCCESS' })
  expect((await cronfire('runs job')).out).toContain('SUCCESS')
})

test('when the reader of its output leaves, watch ends and a runner goes on', async () => {
  const { server, cronfire, json } = await startOperator()
  const { token } = await json('token create runner --role agent')
  await cronfire('add job --every 1h --command true')
  const unread = (command, CRONFIRE_TOKEN) => {
    const running = runCronfire([command], { env: { CRONFIRE_URL: server.url, CRONFIRE_TOKEN } })
    running.child.stdout.destroy()
    return running
  }
  const [runner, watch] = [unread('runner', token), unread('watch', server.token)]
  await until(async () => {
    await cronfire('run job --yes')
    await until(async () => runner.child.exitCode !== null || (await json('runs job'))[0].result)
    return watch.child.exitCode !== null
  })
  expect(watch.child.exitCode).toBe(0)

  await cronfire('run job --yes')
  await until(async () => runner.child.exitCode !== null || (await json('runs job'))[0].result)
  expect(runner.child.exitCode).toBeNull()
  runner.child.stderr.destroy()
  expect(await runner.kill('SIGTERM')).toMatchObject({ code: 0 })
})

test.each([
  ['--help', 'Usage'],
  ['list', 'No server'],
])('%s loads nothing of the server', async (command, expected) => {
  const shared = 'json|domain/schedule/(tzdata|retired-zones)'
  const allowed = `^node:|/dist/(cli|client|shipping)/|/dist/(${shared}).js$|/node_modules/commander/`
  const hook = `export async function resolve(specifier, context, next) {
    const resolved = await next(specifier, context)
    if (!new RegExp(${JSON.stringify(allowed)}).test(resolved.url)) throw new Error('It loads ' + resolved.url)
    return resolved
  }`
  const asUrl = (code) => `data:text/javascript,${encodeURIComponent(code)}`
  const register = `import { register } from 'node:module'; register(${JSON.stringify(asUrl(hook))})`
  const { stdout, stderr } = await runCronfire([command], {
    cwd: scratchDirectory(),
    env: { NODE_OPTIONS: `--import=${asUrl(register)}` },
  }).exited
  expect(stdout + stderr).toContain(expected)
})

test.each(['serve', 'backup', 'restore'])('%s reads its own flags', async (command) => {
  expect(await runCronfire([command, '--help']).exited).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(new RegExp(`cronfire ${command} .*--database-url`, 's')),
  })
})
