import { expect, test } from 'vitest'
import { cancelJob, jobInput, startCleanServer } from '../support/jobs.ts'
import { codesOf, saveWorkflow } from '../support/runs.ts'

const message = { message: { conversationId: 'room', text: 'hello' } }

test('of a deletion and a job that is given the workflow at the same time, exactly one succeeds', async () => {
  const server = await startCleanServer()
  for (let round = 0; round < 20; round++) {
    const { workflow } = await server.mutate(
      'saveWorkflow',
      { name: `flow ${round}`, steps: [{ name: 'only', target: message }] },
      'workflow { id }',
    )
    const target = { workflow: { workflowId: workflow.id } }
    const { id, version } = await server.job((await server.createJob()).id, 'id version')
    const answers = await Promise.all([
      round % 2
        ? server.attempt('createCronJob', { job: jobInput({ target }) })
        : server.attempt('updateCronJob', { id, expectedVersion: version, patch: { target } }),
      server.attempt('deleteWorkflow', { id: workflow.id }),
    ])
    expect([['IN_USE'], ['NOT_FOUND']]).toContainEqual(answers.flatMap(codesOf))
  }
})

test('an ended job cannot be copied once its workflow is deleted', async () => {
  const server = await startCleanServer()
  const workflowId = await saveWorkflow(server, { only: message })
  const job = await server.createJob({ target: { workflow: { workflowId } } })
  await cancelJob(server, job)
  await server.mutate('deleteWorkflow', { id: workflowId })
  expect(codesOf(await server.attempt('duplicateCronJob', { id: job.id }))).toEqual(['NOT_FOUND'])
})
