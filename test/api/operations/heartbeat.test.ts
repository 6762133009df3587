import { expect, test } from 'vitest'
import { parseSettings } from '../../../src/config.ts'
import { until } from '../../support/api.ts'
import { startReceiver } from '../../support/receiver.ts'
import { startServer } from '../../support/server.ts'

test('the scheduler pings while it is healthy, and not while it is suspended or cannot make fires', async () => {
  let status = 200
  const watcher = await startReceiver((_, response) => void response.writeHead(status).end())
  const server = await startServer({ heartbeatUrl: `${watcher.url}/secret?a=1`, webhookAllow: [] })
  await until(() => watcher.requests.length === 1)
  expect(watcher.requests[0]).toMatchObject({ method: 'GET', path: '/secret?a=1' })

  async function pingsWhenWoken() {
    const before = watcher.requests.length
    server.app.engine.wake()
    await new Promise((resolve) => setTimeout(resolve, 200))
    return watcher.requests.length - before
  }

  await server.sql('UPDATE "Cluster" SET suspended = true')
  expect(await pingsWhenWoken()).toBe(0)
  await server.sql('UPDATE "Cluster" SET suspended = false')
  await until(pingsWhenWoken)

  await server.sql('ALTER TABLE "Fire" ADD CONSTRAINT broken CHECK (false)')
  // Moving the clock would wake the heartbeat too, before the tick has failed.
  await server.createJob({ schedule: { once: { runAt: server.inMs(0) } } })
  await until(() => server.logs.some(({ loop }) => loop === 'tick'))
  await pingsWhenWoken()
  expect(await pingsWhenWoken()).toBe(0)
  await server.sql('ALTER TABLE "Fire" DROP CONSTRAINT broken')

  status = 404
  await until(pingsWhenWoken)
  await until(() => server.logs.some(({ msg, error }) => msg.includes('HEARTBEAT_URL') && error.includes('404')))
  expect(JSON.stringify(server.logs)).not.toContain('secret')
})

test('a heartbeat URL without a scheme stops the start', () => {
  expect(() => parseSettings({ heartbeatUrl: 'watcher.example/abc' })).toThrow('CRONFIRE_HEARTBEAT_URL')
})
