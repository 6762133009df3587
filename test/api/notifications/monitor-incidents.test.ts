import { expect, test } from 'vitest'
import { listenInSlack, startPagerDuty, untilTold } from '../../support/alerts.ts'
import { until } from '../../support/api.ts'
import { startServer } from '../../support/server.ts'
import { newMonitor } from '../calls/support.ts'

const incidentsOf = async (server) => (await server.query('{ incidents { nodes { kind ending } } }')).incidents.nodes

test('a failure that a monitor hears of outside its schedule is an incident too', async () => {
  const server = await startServer()
  const [heard, pager] = [await listenInSlack(server), await startPagerDuty()]
  await server.mutate('saveChannel', pager.channel)
  const job = await newMonitor(server)
  await job.ping('/3')
  expect(await heard()).toEqual([expect.stringMatching(/^job is failing. Its fire reported a failure/)])
  expect([await server.job(job.id, 'failing'), pager.alerts.size]).toEqual([{ failing: true }, 1])
  await job.ping()
  expect(await heard()).toEqual([expect.stringMatching(/^job has recovered/)])
  expect([await server.job(job.id, 'failing'), pager.alerts.size]).toEqual([{ failing: false }, 0])
})

test.each([1, 60])(
  'with %i minutes between runs, those missed before a recovery begin no second incident',
  { tags: 'long' },
  async (minutes) => {
    const server = await startServer()
    const everySeconds = minutes * 60
    const job = await newMonitor(server, { everySeconds, graceSeconds: 3.5 * everySeconds })
    const reach = (occurrence) => job.at(occurrence * everySeconds + 1)
    for (const occurrence of [0, 1, 2, 3, 4]) await reach(occurrence)
    for (const occurrence of [5, 6, 7, 8]) {
      await reach(occurrence)
      if (occurrence > 5) expect(await server.job(job.id, 'failing')).toEqual({ failing: false })
      await job.ping()
    }
    expect(await incidentsOf(server)).toEqual([{ kind: 'LOSS', ending: 'RECOVERED' }])
    for (const occurrence of [9, 13]) await reach(occurrence)
    expect(await incidentsOf(server)).toMatchObject([{ ending: null }, { ending: 'RECOVERED' }])
  },
)

test('a long run that fails after it was acknowledged pages again', async () => {
  const server = await startServer()
  const pager = await startPagerDuty()
  await server.mutate('saveChannel', pager.channel)
  const job = await newMonitor(server, { everySeconds: 86_400, graceSeconds: 7200, policy: { warnAfterSeconds: 60 } })
  async function acknowledge() {
    await server.mutate('acknowledgeIncident', (await server.job(job.id, 'incident { id }')).incident)
    await untilTold(server)
  }
  await job.at(1)
  await job.ping('/start')
  await job.at(100)
  await until(async () => (await incidentsOf(server)).length > 0)
  await acknowledge()
  await job.ping('/fail')
  await untilTold(server)
  expect([...pager.alerts.values()]).toEqual(['triggered'])
  expect(await server.job(job.id, 'incident { acknowledgedAt }')).toEqual({ incident: { acknowledgedAt: null } })
  await acknowledge()
  expect(pager.events.map(({ event_action, payload }) => payload?.severity ?? event_action)).toEqual([
    'warning',
    'acknowledge',
    'resolve',
    'error',
    'acknowledge',
  ])
})
