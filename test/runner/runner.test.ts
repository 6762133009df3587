import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { startRunner } from '../../src/runner/index.ts'
import { logOf } from '../api/logs/support.ts'
import { QUICK_HEARTBEATS, serverWithAgent, stoppedAfterTest } from '../client/support.ts'
import { until } from '../support/api.ts'
import { scratchDirectory } from '../support/database.ts'
import { finishedRun, fireNext, saveWorkflow } from '../support/runs.ts'

async function withRunner() {
  const rig = await serverWithAgent()
  stoppedAfterTest(startRunner({ ...rig.access, stateDirectory: scratchDirectory() }))
  const fireCommand = async (command, job = {}) =>
    rig.runNow(await rig.server.createJob({ target: { command: { agentId: rig.agent.id, ...command } }, ...job }))
  return { ...rig, fireCommand }
}

describe('the runner', () => {
  it('runs a command with its stdin and variables, and never the message of an agent target', async () => {
    const { server, fireCommand, fireAgentJob, awaitField } = await withRunner()
    const prompt = await fireAgentJob()
    const fire = await fireCommand({ command: 'cat; echo " $WHO"', stdin: 'hi', env: [{ name: 'WHO', value: 'you' }] })
    expect(await awaitField(fire, 'result')).toMatchObject({ status: 'SUCCESS', output: { stdout: 'hi you\n' } })
    expect((await server.fire(prompt.id)).status).toBe('PENDING')
  })

  it('tells a command its fire and its date in the zone of its job, and logs all of its lines', async () => {
    const { server, agent, awaitField } = await withRunner()
    const command = 'env | grep ^CRONFIRE_ | grep -v OUTPUT | sort; seq 20000'
    const schedule = { cron: { expression: '30 0 1 1 *', timezone: 'Asia/Tokyo' } }
    const job = await server.createJob({ name: 'a "b"', schedule, target: { command: { agentId: agent.id, command } } })
    const fire = await fireNext(server, job)
    await awaitField(fire, 'result')
    const lines = (await logOf(server, fire.id)).split('\n')
    expect(lines.slice(0, 9)).toEqual([
      'CRONFIRE_ATTEMPT=1',
      `CRONFIRE_DATE=${new Date(fire.scheduledFor).getUTCFullYear() + 1}-01-01`,
      `CRONFIRE_DELIVERY_ID=${fire.id}`,
      `CRONFIRE_FIRE_ID=${fire.id}`,
      `CRONFIRE_JOB_ID=${job.id}`,
      'CRONFIRE_JOB_NAME=a "b"',
      `CRONFIRE_SCHEDULED_FOR=${fire.scheduledFor}`,
      'CRONFIRE_TIMEZONE=Asia/Tokyo',
      '1',
    ])
    expect(lines).toHaveLength(20_009)
  })

  it('gives each step a delivery id of its own, which a resumed run keeps', async () => {
    const { server, agent, runNow } = await withRunner()
    const step = (code) => ({
      command: { agentId: agent.id, command: `printf %s $CRONFIRE_DELIVERY_ID; exit ${code}` },
    })
    const workflowId = await saveWorkflow(server, { charge: step(0), refund: step(1) })
    const fire = await runNow(await server.createJob({ target: { workflow: { workflowId } } }))
    const first = await finishedRun(server, fire)
    const second = await finishedRun(server, (await server.confirm('resumeWorkflowRun', { id: first.id })).fire)
    for (const { steps } of [first, second])
      expect(steps.map(({ result }) => result.output.stdout)).toEqual([`${fire.id}_1`, `${fire.id}_2`])
  })

  it('keeps the exit code of a command that floods both streams with binary output', async () => {
    const { fireCommand, awaitField } = await withRunner()
    const flood = `head -c 100000 /dev/zero | tr '\\0' '\\1'; printf '\\0\\377'`
    const result = await awaitField(await fireCommand({ command: `${flood}; (${flood}) >&2; exit 4` }), 'result')
    expect(result).toMatchObject({ status: 'FAILED', summary: 'Exited with code 4.', output: { exitCode: 4 } })
    expect(result.output.stderr.endsWith('\x01\uFFFD\uFFFD')).toBe(true)
  })

  it('reports a timeout as one', async () => {
    const { fireCommand, awaitField } = await withRunner()
    const fire = await fireCommand({ command: 'exec sleep 600', timeoutSeconds: 1 })
    expect(await awaitField(fire, 'result')).toMatchObject({ status: 'TIMEOUT', output: { signal: 'SIGTERM' } })
  })

  it('ends a command that a person stops, and keeps its output', async () => {
    const { server, fireCommand, awaitField } = await withRunner()
    const marker = join(scratchDirectory(), 'started')
    const command = `echo so far; touch '${marker}'; exec sleep 600`
    const fire = await fireCommand({ command }, { policy: QUICK_HEARTBEATS })
    await until(() => existsSync(marker))
    await server.confirm('stopFire', { id: fire.id })
    expect((await awaitField(fire, 'lateResult')).output).toMatchObject({ signal: 'SIGTERM', stdout: 'so far\n' })
  })
})
