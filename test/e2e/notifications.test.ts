import { describe, expect, test } from 'vitest'
import { until } from '../support/api.ts'
import { startProcess } from '../support/process.ts'
import { startReceiver } from '../support/receiver.ts'
import { newAgent, notificationsOf, runNow } from '../support/runs.ts'
import { databases } from './fixtures/with-actions.ts'

describe.each(databases)('on %s', (_, fresh) => {
  test('a kill -9 between a skip and its push, and another during the push, lose and double no notification', async () => {
    const database = await fresh()
    const { url, requests } = await startReceiver(() => {})

    // A node that only serves the API stores the skip and pushes nothing.
    const first = await startProcess(database, { args: ['--role', 'api'] })
    await first.mutate('saveChannel', { name: 'ops', url })
    const agent = await newAgent(first)
    const job = await agent.createJob()
    await first.mutate('revokePrincipal', { id: agent.id })
    const skip = await runNow(first, job)
    expect(skip.result).toMatchObject({ status: 'SKIPPED', reason: 'PERMISSION' })
    await first.kill('SIGKILL')
    expect(requests).toEqual([])

    const second = await startProcess(database)
    await until(() => requests[0])
    await second.kill('SIGKILL')

    const third = await startProcess(database)
    ;(await until(() => requests[1])).response.end()
    const stored = await notificationsOf(third)
    expect(stored).toMatchObject([{ kind: 'LOSS', fire: { id: skip.id } }])
    expect(await third.kill('SIGTERM')).toMatchObject({ code: 0 })
    const push = [requests[0].headers['webhook-id'], [stored[0].id]]
    expect(
      requests.map(({ headers, body }) => [headers['webhook-id'], body.data.notifications.map(({ id }) => id)]),
    ).toEqual([push, push])
  })
})
