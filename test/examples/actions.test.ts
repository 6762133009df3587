import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { createClient } from '../../src/client/index.ts'
import { until } from '../support/api.ts'
import { freshDatabase, scratchDirectory } from '../support/database.ts'
import { startProcess } from '../support/process.ts'

it('the example actions load with --config, and run alone or as the steps of a workflow', {
  tags: 'long',
}, async () => {
  const server = await startProcess(await freshDatabase(), { args: ['--config', 'examples/actions.mjs'] })
  const client = createClient(server)
  const path = scratchDirectory()
  mkdirSync(join(path, 'inner'))
  writeFileSync(join(path, 'one'), 'abc')
  writeFileSync(join(path, 'inner/two'), 'de')
  async function run(target) {
    // An action that is safe to repeat would be tried again after a throw.
    const { id, version } = await server.createJob({ target, policy: { maxAttempts: 1 } })
    const { fire } = await server.confirm('runCronJobNow', { id, expectedVersion: version })
    return until(async () => {
      const now = await client.fire({ id: fire.id })
      return (now.result || now.workflowRunId) && now
    })
  }

  const tooMuch = await run({ action: { name: 'require-free-space', input: { path, bytes: 1e18 } } })
  expect(tooMuch.result).toMatchObject({ status: 'FAILED', summary: expect.stringContaining('bytes are free') })

  const step = (name, action) => ({ name, target: { action: { name: action, input: { path } } } })
  const steps = [step('measure', 'measure-folder'), step('check', 'require-free-space')]
  const { workflow } = await client.saveWorkflow({ name: 'room for a copy', steps })
  const { workflowRunId } = await run({ workflow: { workflowId: workflow.id } })
  await expect
    .poll(() => client.workflowRun({ id: workflowRunId }))
    .toMatchObject({
      status: 'SUCCEEDED',
      steps: [{ result: { output: { files: 2, bytes: 5 } } }, { result: { output: { needed: 5 } } }],
    })
})
