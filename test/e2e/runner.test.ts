import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { logOf } from '../api/logs/support.ts'
import { quickDatabase } from '../cli/operator.ts'
import { QUICK_HEARTBEATS, serverWithAgent } from '../client/support.ts'
import { until } from '../support/api.ts'
import { scratchDirectory } from '../support/database.ts'
import { runCronfire, startProcess } from '../support/process.ts'
import { finished, runNow } from '../support/runs.ts'

/** A command that goes through three stages as the test lets it. It also ends once its directory is gone. */
function stagedCommand(agentId) {
  const directory = scratchDirectory()
  const wait = (name) => `until [ -e ${name} ] || [ ! -e starts ]; do sleep 0.05; done`
  const command = `echo $PPID >> starts; echo one; ${wait('two')}; echo two >&2; : > said; ${wait('three')}; echo three; : > ended; exit 7`
  return {
    target: { command: { agentId, command, directory } },
    allow: (stage) => writeFileSync(join(directory, stage), ''),
    reached: (name) => until(() => readdirSync(directory).includes(name)),
    /** The keeper of each time that it was started. */
    keepers: () => readFileSync(join(directory, 'starts'), 'utf8').trim().split('\n').map(Number),
  }
}

const logged = (api, fire, text) => expect.poll(() => logOf(api, fire.id)).toBe(text)

async function withRunners() {
  const rig = await serverWithAgent()
  const state = scratchDirectory()
  const env = { CRONFIRE_URL: rig.access.url, CRONFIRE_TOKEN: rig.access.token }
  return { ...rig, state, startRunner: () => runCronfire(['runner', '--state-dir', state, '--grace', '0s'], { env }) }
}

test.each(['SIGTERM', 'SIGKILL'])(
  'commands outlive a runner that gets %s, and the next one takes them up',
  async (signal) => {
    const { server, agent, state, startRunner, awaitField } = await withRunners()
    const [long, short, stopped, late] = [0, 1, 2, 3].map(() => stagedCommand(agent.id))
    late.target.command.timeoutSeconds = 4
    const fires = []
    const first = startRunner()
    for (const { target } of [long, short, stopped, late]) {
      fires.push(await runNow(server, await server.createJob({ target })))
      await logged(server, fires.at(-1), 'one\n')
    }
    await first.kill(signal)

    for (const command of [long, short]) command.allow('two')
    await short.reached('said')
    short.allow('three')
    await Promise.all([long.reached('said'), short.reached('ended')])
    await server.confirm('stopFire', { id: fires[2].id })

    startRunner()
    await logged(server, fires[0], 'one\ntwo\n')
    // By now it has also asked for work, which ends what a predecessor has lost.
    const quick = { command: { agentId: agent.id, command: 'true' } }
    await finished(server, await runNow(server, await server.createJob({ target: quick })))
    long.allow('three')
    for (const fire of fires.slice(0, 2)) {
      const output = { exitCode: 7, stdout: 'one\nthree\n', stderr: 'two\n' }
      expect(await awaitField(fire, 'result')).toMatchObject({ status: 'FAILED', output })
      await logged(server, fire, 'one\ntwo\nthree\n')
    }
    expect((await awaitField(fires[2], 'lateResult')).output).toMatchObject({ signal: 'SIGTERM' })
    expect(await awaitField(fires[3], 'result')).toMatchObject({ status: 'TIMEOUT', output: { signal: 'SIGTERM' } })
    expect(long.keepers()).toHaveLength(1)
    await expect.poll(() => readdirSync(join(state, agent.id))).toEqual([])
  },
)

test('a command whose keeper is killed ends UNKNOWN, and the next command gets a new keeper', async () => {
  const { server, agent, startRunner, awaitField } = await withRunners()
  const [lost, next] = [stagedCommand(agent.id), stagedCommand(agent.id)]
  const runner = startRunner()
  const fire = await runNow(server, await server.createJob({ target: lost.target }))
  await logged(server, fire, 'one\n')
  process.kill(lost.keepers()[0], 'SIGKILL')
  expect(await awaitField(fire, 'result')).toMatchObject({
    status: 'UNKNOWN',
    summary: expect.stringContaining('keeper'),
  })

  const second = await runNow(server, await server.createJob({ target: next.target, policy: QUICK_HEARTBEATS }))
  await logged(server, second, 'one\n')
  await runner.kill('SIGKILL')
  // It stays away for longer than the silence timeout, so the result comes late.
  expect((await awaitField(second, 'result')).status).toBe('TIMEOUT')
  for (const stage of ['two', 'three']) next.allow(stage)
  startRunner()
  expect((await awaitField(second, 'lateResult')).output.exitCode).toBe(7)
})

test('a second Ctrl-C ends the commands', async () => {
  const { server, agent, access, awaitField } = await serverWithAgent()
  const env = { CRONFIRE_URL: access.url, CRONFIRE_TOKEN: access.token, CRONFIRE_STATE_DIR: scratchDirectory() }
  const runner = runCronfire(['runner'], { env })
  const fire = await runNow(server, await server.createJob({ target: stagedCommand(agent.id).target }))
  await logged(server, fire, 'one\n')
  runner.child.kill('SIGINT')
  await until(() => runner.output.stderr.includes('Stopping'))
  expect((await runner.kill('SIGINT')).code).toBe(0)
  expect(await awaitField(fire, 'result')).toMatchObject({ status: 'FAILED', output: { signal: 'SIGTERM' } })
})

test('a command outlives serve --runner, stopped and then killed', async () => {
  const database = await quickDatabase()
  const serve = () => startProcess(database, { args: ['--runner'], env: { CRONFIRE_DRAIN_SECONDS: '1' } })
  const first = await serve()
  const { principals } = await first.query('{ principals { nodes { id name } } }')
  const command = stagedCommand(principals.nodes.find(({ name }) => name === 'runner').id)
  const fire = await runNow(first, await first.createJob({ target: command.target }))
  await logged(first, fire, 'one\n')
  expect((await first.kill('SIGTERM')).code).toBe(0)
  command.allow('two')
  const second = await serve()
  await logged(second, fire, 'one\ntwo\n')
  await second.kill('SIGKILL')
  command.allow('three')
  const third = await serve()
  expect((await finished(third, fire)).result.output.exitCode).toBe(7)
  await logged(third, fire, 'one\ntwo\nthree\n')
})
