import { expect, test } from 'vitest'
import { message } from '../support/jobs.ts'
import { finishedRun, newAgent, runNow, saveWorkflow } from '../support/runs.ts'
import { startOperator } from './operator.ts'

test('show lists the steps of a run, and retry --from-failed keeps those that succeeded', async () => {
  const { server, cronfire, attempt } = await startOperator()
  const agent = await newAgent(server)
  const steps = { first: message(), work: agent.target, last: message(), tidy: { target: message(), when: 'ALWAYS' } }
  const job = await server.createJob({ target: { workflow: { workflowId: await saveWorkflow(server, steps) } } })
  const stepsOf = async ({ id }) => {
    const { out } = await cronfire(`show ${id}`)
    const rows = out.matchAll(/ (first|work|last|tidy) +([A-Z]+) +(\d) +\S+ +(.*)/g)
    return [...rows].map((row) => row.slice(1))
  }

  const failed = await runNow(server, job)
  await agent.report((await agent.claim())[0], 'FAILED', { summary: 'No disk\nat all' })
  await finishedRun(server, failed)
  expect(await stepsOf(failed)).toEqual([
    ['first', 'SUCCEEDED', '1', '-'],
    ['work', 'FAILED', '1', 'No disk'],
    ['last', 'SKIPPED', '0', expect.stringContaining('step work failed')],
    ['tidy', 'SUCCEEDED', '1', '-'],
  ])

  expect((await attempt('retry job --from-failed')).err).toContain('--yes')
  expect(await agent.claim()).toEqual([])
  await cronfire('retry job --from-failed --yes')
  const [claim] = await agent.claim()
  await agent.report(claim)
  await finishedRun(server, claim.fire)
  expect(await stepsOf(claim.fire)).toEqual([
    ['first', 'SUCCEEDED', '1', 'kept from an earlier run'],
    ...['work', 'last', 'tidy'].map((name) => [name, 'SUCCEEDED', '1', expect.not.stringContaining('kept')]),
  ])
  expect((await attempt(`retry ${failed.id} --from-failed --yes`)).code).not.toBe(0)
})
