import { expect, test } from 'vitest'
import { eventually, HOUR, MINUTE, until } from '../../support/api.ts'
import { jobInput } from '../../support/jobs.ts'
import { startReceiver } from '../../support/receiver.ts'
import { saveWorkflow } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'
import { scrape } from './support.ts'

const labels = ['metrics']

test('a job with the label has its last success, run time and health, be it a workflow or edited since', async () => {
  const server = await startServer()
  const receiver = await startReceiver(() => {})
  const target = { webhook: { url: receiver.url, timeoutSeconds: 3600 } }
  const workflowId = await saveWorkflow(server, { post: target })
  const hook = await server.createJob({ name: 'hook', labels, target })
  const flow = await server.createJob({ name: 'flow', labels, target: { workflow: { workflowId } } })
  await server.createJob({ name: 'unlabelled' })
  const seriesOf = async ({ id }) =>
    Object.fromEntries(
      Object.entries(await scrape(server))
        .filter(([series]) => series.includes(id))
        .map(([series, value]) => [/cronfire_job_(\w+)/.exec(series)[1], value]),
    )
  expect(await seriesOf(hook)).toEqual({ last_success_timestamp_seconds: 0, failing: 0, enabled: 1 })

  async function round(status) {
    await server.advance(HOUR)
    await until(() => receiver.requests.length === 2)
    await server.advance(5 * MINUTE)
    for (const { response } of receiver.requests.splice(0)) response.writeHead(status).end()
  }
  await round(200)
  const succeededAt = +server.now() / 1000
  await until(async () => (await scrape(server))['cronfire_outbox_depth{state="delivering"}'] === 0)
  await round(400)
  const expected = {
    last_success_timestamp_seconds: expect.closeTo(succeededAt, -2),
    last_success_duration_seconds: expect.closeTo(300, -2),
    failing: 1,
    enabled: 1,
  }
  await eventually(async () => expect([await seriesOf(hook), await seriesOf(flow)]).toEqual([expected, expected]))

  await server.mutate('updateCronJob', { id: hook.id, expectedVersion: hook.version, patch: { name: 'renamed' } })
  const series = Object.keys(await scrape(server)).filter((name) => name.startsWith('cronfire_job_enabled'))
  expect(series).toEqual([
    `cronfire_job_enabled{lineage="${hook.id}",name="renamed"}`,
    `cronfire_job_enabled{lineage="${flow.id}",name="flow"}`,
  ])
})

test('only the oldest 1,000 jobs get series, and the rest are counted', { tags: 'long' }, async () => {
  const server = await startServer()
  const oldest = await server.createJob({ name: 'oldest', labels })
  for (const size of [500, 502])
    await server.mutate('createCronJobs', { jobs: Array(size).fill(jobInput({ name: 'j', labels })) })
  const metrics = await scrape(server)
  expect(Object.keys(metrics).filter((name) => name.startsWith('cronfire_job_failing'))).toHaveLength(1000)
  expect(metrics).toMatchObject({
    [`cronfire_job_failing{lineage="${oldest.id}",name="oldest"}`]: 0,
    cronfire_jobs_without_metrics: 3,
  })
})
