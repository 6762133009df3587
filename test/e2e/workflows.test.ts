import { describe, expect, test } from 'vitest'
import { until } from '../support/api.ts'
import { startReceiver } from '../support/receiver.ts'
import { finishedRun, runNow, runOf, saveWorkflow } from '../support/runs.ts'
import { databases, serveWithActions } from './fixtures/with-actions.ts'

const say = (text) => ({ message: { conversationId: 'room', text } })
const start = async (api, steps, name) =>
  runNow(api, await api.createJob({ target: { workflow: { workflowId: await saveWorkflow(api, steps, name) } } }))

describe.each(databases)('on %s', (_, fresh) => {
  test('a kill -9 between steps, or during one, repeats no finished step and loses no run', async () => {
    const database = await fresh()
    const { url, requests } = await startReceiver(() => {})
    const unsafe = await startReceiver(() => {})
    let server = await serveWithActions(database)
    async function crash() {
      await server.kill('SIGKILL')
      server = await serveWithActions(database)
    }
    const suspend = (suspended) => server.mutate('setSchedulerSuspended', { suspended })
    const fire = await start(
      server,
      {
        a: { webhook: { url } },
        b: say('b'),
        c: { action: { name: 'safe', input: { url } } },
        d: { webhook: { url } },
      },
      'safe',
    )
    const doomed = await start(
      server,
      { a: { action: { name: 'unsafe', input: { url: unsafe.url } } }, b: say('never') },
      'unsafe',
    )
    await until(() => requests[0] && unsafe.requests[0])

    // A suspended server records the step under way and begins no other, so the kill falls exactly between two.
    await suspend(true)
    requests[0].response.end('from a')
    await until(async () => (await runOf(server, fire)).steps[1].result)
    expect((await runOf(server, fire)).steps[2].attempts).toBe(0)
    await crash()
    await suspend(false)
    ;(await until(() => requests[1])).response.end('from c')

    await until(() => requests[2])
    await crash()
    ;(await until(() => requests[3])).response.end()

    const run = await finishedRun(server, fire)
    expect([run.status, ...run.steps.map(({ attempts }) => attempts)]).toEqual(['SUCCEEDED', 1, 1, 1, 2])
    expect(requests.map(({ body }) => body.name ?? body.data.step)).toEqual(['a', 'safe', 'd', 'd'])
    expect(requests[3].headers['webhook-id']).toBe(requests[2].headers['webhook-id'])
    expect(requests[3].raw).toBe(requests[2].raw)
    expect(requests[3].body.data.steps).toMatchObject({ a: { output: 'from a' }, c: { output: 'from c' } })

    expect(await finishedRun(server, doomed)).toMatchObject({
      status: 'FAILED',
      steps: [
        { result: { status: 'UNKNOWN', reason: 'OWNER_LOST' } },
        { result: { status: 'SKIPPED', reason: 'CONDITION' } },
      ],
    })
    expect(unsafe.requests).toHaveLength(1)
    const { messages } = await server.query('{ messages(conversationId: "room") { nodes { text } } }')
    expect(messages.nodes).toEqual([{ text: 'b' }])
  })
})
