import { once } from 'node:events'
import { createServer } from 'node:net'
import pg from 'pg'
import { expect, onTestFinished, test, vi } from 'vitest'
import { startProxy } from '../../chaos/rig/proxy.ts'
import { isOutage } from '../../src/graphql/errors.ts'
import { freshPostgres, hasPostgres, scratchDirectory } from '../support/database.ts'
import { open } from './open.ts'

const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  )

test.each([
  'Cannot return null for non-nullable field FireConnection.nodes.',
  "Cannot read properties of undefined (reading 'connect')",
])('a fault of ours is no outage: %s', (message) => {
  expect(isOutage(new TypeError(message))).toBe(false)
})

// The driver gives most of these no code, so this notices when it rewords one.
test('each way in which the driver fails to connect is an outage', async () => {
  const mute = createServer((socket) => socket.resume().on('error', () => {}))
  await once(mute.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void mute.close())
  const config = { host: '127.0.0.1', port: mute.address().port, connectionTimeoutMillis: 20 }
  const pool = new pg.Pool({ ...config, max: 1 })
  const noSocket = new pg.Client({ host: scratchDirectory() })
  const tries = [pool.connect(), pool.connect(), new pg.Client(config).connect(), noSocket.connect()]
  for (const error of await Promise.all(tries.map(failureOf))) expect(isOutage(error), error.message).toBe(true)
})

test.runIf(hasPostgres)('a connection that is cut, silent or read-only is an outage, also through Prisma', async () => {
  const proxy = await startProxy((await freshPostgres()).databaseUrl)
  onTestFinished(proxy.close)
  const { pool, prisma } = await open(proxy.url, { onError() {} })
  const held = await pool.connect()
  onTestFinished(() => held.release(true))
  const errors = [await failureOf(held.query('BEGIN READ ONLY; DELETE FROM "Node"'))]
  expect(isOutage(await failureOf(prisma.$queryRaw`SELECT no_connection`))).toBe(false)
  errors.push(await failureOf(prisma.$queryRaw`SELECT pg_terminate_backend(pg_backend_pid())`))

  await prisma.channel.findMany()
  proxy.silence()
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => void vi.useRealTimers())
  let silence: unknown
  void failureOf(prisma.channel.findMany()).then((error) => (silence = error))
  for (let second = 0; !silence && second < 100; second++) await vi.advanceTimersByTimeAsync(1000)
  vi.useRealTimers()

  const underWay = failureOf(held.query('ROLLBACK'))
  proxy.close()
  errors.push(silence, await underWay, await failureOf(held.query('SELECT')))
  errors.push(await failureOf(prisma.channel.findMany()))
  for (const error of errors) expect(isOutage(error), error.message).toBe(true)
})
