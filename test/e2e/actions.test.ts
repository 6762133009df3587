import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { describe, expect, onTestFinished, test } from 'vitest'
import { createServer, defineAction, z } from '../../src/index.ts'
import { apiOf, until } from '../support/api.ts'
import { freshEmbedded, scratchDirectory } from '../support/database.ts'
import { runCronfire, startProcess } from '../support/process.ts'
import { startReceiver } from '../support/receiver.ts'
import { finished, notificationsOf, runNow } from '../support/runs.ts'
import { databases, serveWithActions } from './fixtures/with-actions.ts'

const run = async (api, name, input, more = {}) =>
  runNow(api, await api.createJob({ target: { action: { name, input } }, ...more }))

describe.each(databases)('on %s', (_, fresh) => {
  test('after a kill -9, an action is run again only if that is safe and it has a try left', async () => {
    const database = await fresh()
    const { url, requests } = await startReceiver(() => {})
    const first = await serveWithActions(database)
    const [safe, unsafe] = [await run(first, 'safe', { url }), await run(first, 'unsafe', { url })]
    const atMostOnce = await run(first, 'safe', { url }, { policy: { maxAttempts: 1 } })
    await until(() => requests.length === 3)
    await first.kill('SIGKILL')

    const second = await serveWithActions(database)
    ;(await until(() => requests[3])).response.end('done')
    expect(await finished(second, safe)).toMatchObject({
      result: { status: 'SUCCESS', output: 'done' },
      delivery: { attempts: 2 },
    })
    for (const lost of [unsafe, atMostOnce]) {
      expect((await finished(second, lost)).result).toMatchObject({
        status: 'UNKNOWN',
        source: 'SYSTEM',
        reason: 'OWNER_LOST',
      })
    }
    expect(requests.slice(3).map(({ body }) => body.deliveryId)).toEqual([safe.id])
    expect(await notificationsOf(second)).toHaveLength(2)
  })
})

test('an action’s stray errors neither end the server nor reach its log, and a stop waits for a running one', async () => {
  const database = await freshEmbedded()
  const { url, requests } = await startReceiver(() => {})
  const server = await serveWithActions(database)
  await finished(server, await run(server, 'careless', 'private words'))
  await until(() => server.output.stderr.match(/"level":"error"/g)?.length === 2)
  const fire = await run(server, 'unsafe', { url })
  const { response } = await until(() => requests[0])

  const exited = server.kill('SIGTERM')
  await until(() => fetch(`${server.url}/readyz`).then(({ ok }) => !ok, Boolean))
  response.end('in time')
  expect(await exited).toMatchObject({ code: 0, stderr: expect.not.stringContaining('private words') })
  expect((await (await serveWithActions(database)).fire(fire.id)).result).toMatchObject({
    status: 'SUCCESS',
    output: 'in time',
  })
})

test.each(['throw new Error("a fault of the server")', 'Promise.reject(new Error("a fault of the server"))'])(
  'with actions loaded, an error that is not theirs still ends the server: %s',
  async (fault) => {
    const preload = `data:text/javascript,${encodeURIComponent(`process.on('SIGUSR2', () => { ${fault} })`)}`
    const server = await serveWithActions(await databases.at(-1)[1](), { NODE_OPTIONS: `--import=${preload}` })
    await finished(server, await run(server, 'careless', 'private words'))
    void server.kill('SIGUSR2')
    await expect.poll(() => server.child.exitCode, { timeout: 10_000 }).toBe(1)
    expect((await server.exited).stderr).toContain('a fault of the server')
  },
)

test('the server survives what a config module leaves running, and what its schemas and listeners throw', async () => {
  const config = fileURLToPath(new URL('fixtures/strays.mjs', import.meta.url))
  const server = await startProcess(await databases.at(-1)[1](), { args: ['--config', config] })
  expect((await finished(server, await run(server, 'stray'))).result.status).toBe('TIMEOUT')
  // The schema runs twice: when the job is saved, and when it fires.
  await until(() => server.output.stderr.match(/"level":"error"/g)?.length === 5 || server.child.exitCode)
  expect(server.child.exitCode).toBeNull()
})

test.each([
  ['is missing', null, /--config.*cannot load/],
  ['throws', 'throw new Error("no database")', /--config.*no database/],
  ['exports no list', 'export default {}', /--config.*list of actions/],
  ['has an action without run', 'export default [{ name: "a" }]', /must be a function.*run/s],
  ['misspells an option', 'export default [{ name: "a", run() {}, timeout: 5 }]', /timeout/],
  ['uses a name twice', 'export default [1, 2].map(() => ({ name: "twin", run() {} }))', /Two actions are named twin/],
])('a config module that %s stops the start with the cause', async (_, source, cause) => {
  const cwd = scratchDirectory()
  if (source) writeFileSync(join(cwd, 'my actions.mjs'), source)
  const { code, stderr } = await runCronfire(['serve', '--port', '0', '--config', 'my actions.mjs'], { cwd }).exited
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(cause) })
})

test('a program can embed the server with its own actions, stop it and start it again', async () => {
  const { dataDir } = await freshEmbedded()
  const greet = defineAction({ name: 'greet', input: z.string(), run: (name) => `Hello, ${name}` })
  const server = createServer({ port: 0, dataDir, logLevel: 'silent', actions: [greet] })
  onTestFinished(() => server.stop())
  expect(() => server.url).toThrow('start()')

  await server.start()
  const { url, adminToken } = server
  const api = apiOf(server, adminToken)
  const fire = await finished(api, await run(api, 'greet', 'world'))
  expect(fire.result.output).toBe('Hello, world')
  await server.stop()
  await expect(fetch(`${url}/healthz`)).rejects.toThrow()

  await server.start()
  expect(await api.fire(fire.id)).toEqual(fire)
  await expect(createServer({ port: -1 }).start()).rejects.toThrow('port')
})
