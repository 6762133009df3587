import { expect, test } from 'vitest'
import { createClient } from '../../src/client/index.ts'
import { startOperator } from '../cli/operator.ts'
import { startReceiver } from '../support/receiver.ts'

const without = (column, ...keys) => `${column} = (${column}::jsonb - '{${keys}}'::text[])::json`

test("definitions that were stored without some fields get today's defaults, and run", async () => {
  const { server, cronfire, json } = await startOperator()
  const api = createClient({ url: server.url, token: server.token })
  const receiver = await startReceiver()
  // A user's own JSON may look like a definition, and is none.
  const payload = { kind: 'WEBHOOK', target: { kind: 'WEBHOOK' }, policy: {} }
  await cronfire(
    `add hook --cron @yearly --tz UTC --jitter 5s --webhook ${receiver.url} --payload`,
    JSON.stringify(payload),
  )
  await cronfire('add shell --cron @yearly --tz UTC --command true')
  await api.saveWorkflow({ name: 'flow', steps: [{ name: 'call', target: { webhook: { url: receiver.url } } }] })
  await cronfire('add flow --cron @yearly --tz UTC --workflow flow')
  const read = async () => [(await api.cronJobs({})).nodes, (await api.workflows({})).nodes]
  const whole = await read()

  await server.sql(`UPDATE "CronJob" SET ${without('schedule', 'timezone', 'endAt')},
    ${without('target', 'method', 'headers', 'env', 'timeoutSeconds')},
    ${without('policy', 'overlap', 'maxAttempts', 'inactivityTimeoutSeconds')}`)
  await server.sql(`UPDATE "Workflow" SET steps = (steps::jsonb #- '{0,target,method}' #- '{0,target,headers}')::json`)

  expect(await read()).toEqual(whole)
  expect((await json('edit hook --dry-run --jitter 5s')).changedFields).toEqual([])
  await cronfire('run hook --yes --wait')
  await cronfire('run flow --yes --wait')
  await expect.poll(() => receiver.requests.map(({ method }) => method)).toEqual(['POST', 'POST'])
  expect((await json('show hook')).target.payload).toEqual(payload)
})
