import { expect } from 'vitest'
import { HOUR, MINUTE } from '../support/api.ts'
import { expectFires, hourly, onceAt, setEnabled, startStatusReceiver, versionOf, webhook } from '../support/jobs.ts'
import { finishedRun, finishNext, fireNext, newAgent, runNow, saveWorkflow, update, yearly } from '../support/runs.ts'
import { button, field, link, shows, test } from './support.ts'

const headers = (value) => ({ headers: [{ name: 'x-key', value }] })

test('a job’s pages leave out no change, failure or open fire', async ({ page, open, server }) => {
  const receiver = await startStatusReceiver()
  const note = page.getByRole('note')
  const target = (path, value) => webhook(`${receiver.url}/404/${path}`, headers(value))
  const first = await server.createJob({ target: target('a', 'one'), schedule: yearly(server) })
  await finishNext(server, first)
  const job = await update(server, await update(server, first, { target: target('a', 'two') }), {
    target: target('b', 'two'),
  })
  const paused = await setEnabled(server, job, false)
  await open(`/jobs/${job.id}/changes`, (await server.principal('VIEWER')).token)
  await shows(note, /is paused.*404/s)
  await server.confirm('cancelCronJob', { ...versionOf(paused), reason: 'Moved to billing' })
  await shows(
    page.getByRole('region', { name: 'Changes' }),
    /Reason: Moved to billing.*Edited.*Request\s+A hidden value changed.*Edited.*Headers\s+A hidden value changed/s,
  )

  const agent = await newAgent(server)
  const running = await agent.startRun({
    schedule: hourly({ everySeconds: 60 }),
    policy: { silenceTimeoutSeconds: 3600 },
  })
  await fireNext(server, running.job)
  await expectFires(server, running.job, ['RUNNING', 'SKIPPED OVERLAP'])
  await setEnabled(server, running.job, false)
  await open(`/jobs/${running.job.id}`)
  expect(await link(note, 'See the open fire').getAttribute('href')).toBe(`/fires/${running.fire.id}`)

  async function startFlow(name, step) {
    const workflowId = await saveWorkflow(server, { step }, name)
    return runNow(server, await server.createJob({ name, target: { workflow: { workflowId } } }))
  }
  await finishedRun(server, await startFlow('Broken flow', target('c', 'one')))
  await startFlow('Slow flow', agent.target)
  const jobsListed = () => page.locator('tbody .name').allInnerTexts()
  await open('/fires?result=failed')
  await expect.poll(jobsListed).toEqual(['Broken flow', 'job'])
  await field(page, 'Result').selectOption('Pending or running')
  await expect.poll(jobsListed).toEqual(['Slow flow', 'job'])
})

test('what failed for its settings is tried again with new ones', async ({ page, open, server }) => {
  const receiver = await startStatusReceiver()
  const once = await server.createJob({
    schedule: onceAt(server.inMs(MINUTE)),
    target: webhook(`${receiver.url}/404`, headers('kept')),
  })
  await finishNext(server, once)
  await open(`/jobs/${once.id}`)
  await link(page, 'Fix a copy and run it').click()
  await field(page, 'URL').fill(`${receiver.url}/200`)
  await button(page, 'Run the copy now').click()
  await shows(page.getByRole('note'), /completed.*succeeded/s)
  expect(receiver.requests.slice(1)).toMatchObject([{ path: '/200', headers: { 'x-key': 'kept' } }])

  const policy = { retryDelaySeconds: HOUR / 1000, maxRetryDelaySeconds: HOUR / 1000 }
  const job = await server.createJob({ schedule: yearly(server), target: webhook(`${receiver.url}/500`), policy })
  await fireNext(server, job)
  await open(`/jobs/${job.id}`)
  await shows(page.getByRole('note'), 'not delivered')
  await update(server, job, { target: webhook(`${receiver.url}/204`) })
  await shows(page.getByRole('main'), 'still uses the earlier settings')
  await button(page, 'Try now with the new settings').click()
  await button(page.getByRole('dialog'), 'Retry fire').click()
  await shows(page.getByRole('main'), /Succeeded.*Retry of/s)
  const [old, fresh] = receiver.requests.slice(-2)
  expect([old.path, fresh.path, fresh.headers['webhook-id']]).toEqual(['/500', '/204', old.headers['webhook-id']])
  expect((await server.fires(job.id)).map(({ result }) => result.status).sort()).toEqual(['SUCCESS', 'UNKNOWN'])
  expect(await server.sql('SELECT FROM "Task"')).toEqual([])
})
