import { existsSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { apiOf, until } from '../support/api.ts'
import { freshEmbedded, freshPostgres, hasPostgres, scratchDirectory } from '../support/database.ts'
import { expectFires, runNow, startSilentReceiver, webhook } from '../support/jobs.ts'
import { PROCESS_TOKEN, runCronfire, startProcess } from '../support/process.ts'
import { startReceiver } from '../support/receiver.ts'
import { startServer } from '../support/server.ts'

/** Making the embedded database takes seconds of CPU, and these tests start it several times. */
const SLOW_START_MS = 120_000
vi.setConfig({ testTimeout: 2 * SLOW_START_MS })

/** For tests to which the kind of database is all one. */
const quickDatabase = hasPostgres ? freshPostgres : freshEmbedded

test('with no settings it makes a database and a private token, says how to sign in, and keeps both', async () => {
  const cwd = scratchDirectory()
  const tokenFile = join(cwd, '.cronfire/admin-token')
  async function serve(npmScript = '') {
    const running = runCronfire(['serve', '--port', '0'], { cwd, env: { npm_lifecycle_event: npmScript } })
    const url = await vi.waitUntil(() => /http:\/\/\S+/.exec(running.output.stdout)?.[0], SLOW_START_MS)
    return { ...running, url, ...apiOf({ url }, readFileSync(tokenFile, 'utf8').trim()) }
  }
  const first = await serve()
  expect(first.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/)
  expect(first.output.stdout).toContain(`${first.url}/graphql`)
  expect(first.output.stdout).toMatch(/Authorization: Bearer.*\.cronfire\/admin-token/)
  expect(statSync(tokenFile).mode & 0o777).toBe(0o600)
  expect(readFileSync(join(cwd, '.cronfire/url'), 'utf8').trim()).toBe(first.url)
  for (const path of ['/healthz', '/readyz']) expect((await fetch(first.url + path)).status).toBe(200)

  const rival = await runCronfire(['serve', '--port', '0'], { cwd }).exited
  expect(rival).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(/\.cronfire is already in use/) })
  const job = await first.createJob()
  const stopped = await first.kill('SIGINT')
  expect(stopped).toMatchObject({ code: 0, signal: null })
  expect(stopped.stdout + stopped.stderr).not.toContain(first.token)
  expect(existsSync(join(cwd, '.cronfire/url'))).toBe(false)

  const second = await serve('start')
  expect(second.output.stdout).toContain(`${second.url}/#token=${first.token}`)
  expect(await second.job(job.id)).toEqual(job)
})

test('SIGTERM lets a delivery under way finish, and tells subscribers to reconnect', { tags: 'long' }, async () => {
  const database = await quickDatabase()
  const receiver = await startSilentReceiver()
  const first = await startProcess(database)
  expect(existsSync(join(database.dataDir, 'admin-token'))).toBe(false)
  const subscription = first.subscribe('subscription { schedulerChanged { alive } }')
  const job = await first.createJob({ target: webhook(receiver.url) })
  await runNow(first, job)
  const { response } = await receiver.request(0)
  await until(() => subscription.events.length > 0)

  const exited = first.kill('SIGTERM')
  await until(() => subscription.ended)
  expect(subscription.errors).toMatchObject([{ code: 1012 }])
  response.end()
  const { code, stdout, stderr } = await exited
  expect(code).toBe(0)
  expect(stdout + stderr).not.toContain(PROCESS_TOKEN)

  await expectFires(await startProcess(database), job, ['SUCCESS'])
  expect(receiver.requests).toHaveLength(1)
})

test('each bad setting stops the start with a message that names it, before anything is written', async () => {
  const cwd = scratchDirectory()
  const env = {
    CRONFIRE_PORT: '65536',
    CRONFIRE_DATABASE_URL: 'mysql://user:hunter2@127.0.0.1/cron',
    CRONFIRE_ADMIN_TOKEN: 'hunter2',
    CRONFIRE_WEBHOOK_ALLOW: '127.0.0.1, 127.0.0.0/99',
    CRONFIRE_CORS_ORIGINS: 'app.test',
    CRONFIRE_INACTIVITY_TIMEOUT_SECONDS: '10m',
  }
  const { code, stdout, stderr } = await runCronfire(['serve', '--stall-floor-seconds', '1.5'], { cwd, env }).exited
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' })
  for (const name of [...Object.keys(env), '--stall-floor-seconds']) expect(stderr).toContain(name)
  expect(stderr).not.toMatch(/hunter2|\n\s+at /)
  expect(existsSync(join(cwd, '.cronfire'))).toBe(false)
})

test('a flag wins over its variable, and a port in use or a database that does not answer is named', {
  tags: 'long',
}, async () => {
  const occupied = new URL((await startReceiver()).url).port
  const { dataDir, databaseUrl = '' } = await quickDatabase()
  const busy = await runCronfire(['serve', '--port', occupied, '--data-dir', dataDir], {
    env: { CRONFIRE_PORT: '0', CRONFIRE_DATABASE_URL: databaseUrl },
  }).exited
  expect(busy).toMatchObject({ code: 1, stderr: expect.stringMatching(/CRONFIRE_PORT.*in use/) })

  const env = { CRONFIRE_DATABASE_URL: `postgres://user:hunter2@127.0.0.1:${occupied}/cron` }
  const { code, stderr } = await runCronfire(['serve', '--port', '0', '--data-dir', dataDir], { env }).exited
  expect(code).toBe(1)
  expect(stderr).toContain('CRONFIRE_DATABASE_URL')
  expect(stderr).not.toContain('hunter2')
})

test('the CRONFIRE_PORT that Kubernetes sets for a Service named cronfire is not taken for a setting', async () => {
  // A second, bad setting ends the start before the default port is taken.
  const env = { CRONFIRE_PORT: 'tcp://127.0.0.1:4000', CRONFIRE_ROLE: 'none' }
  const serve = (...flags) => runCronfire(['serve', ...flags], { cwd: scratchDirectory(), env }).exited
  expect((await serve()).stderr).toMatch(/^cronfire: CRONFIRE_ROLE.*\n$/)
  expect((await serve('--port', env.CRONFIRE_PORT)).stderr).toContain('--port')
})

test('CORS is closed by default, and open to the listed origins only', async () => {
  const server = await startServer({ database: await quickDatabase() })
  async function allowed(origin) {
    const preflight = {
      origin,
      'access-control-request-method': 'POST',
      'access-control-request-headers': 'authorization',
    }
    const responses = [
      await fetch(`${server.url}/graphql`, { method: 'OPTIONS', headers: preflight }),
      await fetch(`${server.url}/graphql?query={__typename}`, { headers: { origin } }),
    ]
    return responses.map(({ headers }) => [origin, '*'].includes(headers.get('access-control-allow-origin')))
  }
  expect(await allowed('https://app.test')).toEqual([false, false])
  await server.restart({ corsOrigins: 'https://App.test/, http://127.0.0.1:3000' })
  for (const origin of ['https://app.test', 'http://127.0.0.1:3000'])
    expect(await allowed(origin)).toEqual([true, true])
  for (const origin of ['http://app.test', 'https://app.test.other.test', 'null'])
    expect(await allowed(origin)).toEqual([false, false])
  await server.restart({ corsOrigins: '*' })
  expect(await allowed('https://any.test')).toEqual([true, true])
})
