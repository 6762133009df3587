import { expect, onTestFinished, test } from 'vitest'
import { until } from '../support/api.ts'
import { freshPostgres, hasPostgres } from '../support/database.ts'
import { FIRE_EVENTS, openDelivery } from '../support/nodes.ts'
import { startProcess } from '../support/process.ts'

async function newDatabase() {
  const database = await freshPostgres()
  onTestFinished(database.drop)
  return database
}

const stopsListening = (node) => until(() => fetch(`${node.url}/readyz`).then(({ ok }) => !ok, Boolean))

test.runIf(hasPostgres)('on SIGTERM a node finishes the delivery under way, stores its result and leaves', async () => {
  const database = await newDatabase()
  const [leaving, api] = await Promise.all([startProcess(database), startProcess(database, { args: ['--role=api'] })])
  const { fireId, requests } = await openDelivery(leaving)

  const exited = leaving.kill('SIGTERM')
  await stopsListening(leaving)
  requests[0].response.end()

  expect(await exited).toMatchObject({ code: 0 })
  expect(await api.fire(fireId)).toMatchObject({ delivery: { attempts: 1 }, result: { status: 'SUCCESS' } })
  expect(await api.query('{ scheduler { nodes } }')).toEqual({ scheduler: { nodes: 1 } })
})

test.runIf(hasPostgres)('a delivery that outlasts the drain goes to another node, under the same id', async () => {
  const database = await newDatabase()
  const leaving = await startProcess(database, { args: ['--drain-seconds=1'] })
  const { fireId, requests } = await openDelivery(leaving)
  const staying = await startProcess(database, { args: ['--node-stale-seconds=300'] })

  expect(await leaving.kill('SIGTERM')).toMatchObject({ code: 0 })

  const again = await until(() => requests[1])
  again.response.end()
  expect(again.headers['webhook-id']).toBe(fireId)
  await expect.poll(() => staying.fire(fireId)).toMatchObject({ result: { status: 'SUCCESS' } })
})

test.runIf(hasPostgres)('a stopping node closes WebSockets with 1012, on which a stock client reconnects', async () => {
  const database = await newDatabase()
  const [leaving, staying] = await Promise.all([startProcess(database), startProcess(database)])
  const { id } = await staying.createJob()
  const run = async () => (await staying.confirm('runCronJobNow', { id, expectedVersion: 1 })).fire.id
  const closes = []
  const subscription = leaving.subscribe(
    FIRE_EVENTS,
    { after: await staying.eventCursor() },
    {
      url: () => `${(closes.length === 0 ? leaving : staying).url.replace('http', 'ws')}/graphql`,
      on: { closed: ({ code }) => closes.push(code) },
      retryAttempts: 1,
      retryWait: async () => {},
    },
  )
  await run()
  await until(() => subscription.events.length > 0)

  await leaving.kill('SIGTERM')
  const later = await run()

  await until(() => subscription.events.some(({ fire }) => fire.id === later))
  expect(closes).toEqual([1012])
  expect(subscription).toMatchObject({ errors: [], ended: false })
})
