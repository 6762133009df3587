import { expect, test } from 'vitest'
import { createClient } from '../../src/client/index.ts'
import { tzdataVersion } from '../../src/domain/schedule/index.ts'
import { HOUR, until } from '../support/api.ts'
import { startReceiver } from '../support/receiver.ts'
import { MESSAGE, startOperator } from './operator.ts'

/** A job whose manual fire has timed out in silence, and the worker that holds it. */
async function startSilentRun() {
  const operator = await startOperator()
  const { cronfire, json, server } = operator
  const { token } = await json('token create bot --role agent')
  await cronfire('add task --every 1w --prompt hi --agent bot')
  await cronfire('run task --yes')
  const worker = createClient({ url: server.url, token })
  const { claims } = await worker.claimFires({ workerName: 'w', startFingerprint: 'f', waitSeconds: 20 })
  await server.advance(HOUR)
  await expect.poll(() => json('runs task')).toMatchObject([{ result: { status: 'TIMEOUT' } }])
  return { ...operator, worker, claimToken: claims[0].claimToken }
}

test('status, list and why name a fire that is stuck, not the skips that it causes', async () => {
  const { cronfire, attempt, json, server, claim } = await startOperator()
  const { token } = await json('token create bot --role agent')
  const patient = '--policy silenceTimeoutSeconds=86400 --policy inactivityTimeoutSeconds=0'
  await cronfire(`add dump --every 1h --prompt hi --agent bot ${patient}`)
  await server.advance(HOUR)
  await claim(token)
  const [{ id }] = await json('runs dump')
  for (const count of [2, 3, 4]) {
    await server.advance(HOUR)
    await expect.poll(() => json('runs dump')).toHaveLength(count)
  }
  await expect.poll(() => attempt('status')).toMatchObject({ code: 1, out: expect.stringContaining(id) })
  expect((await cronfire('list')).out).toMatch(/dump +FIRING, failing/)
  expect((await json('why dump')).fire.id).toBe(id)
  expect((await cronfire('why dump')).out).toContain(`cronfire stop ${id}`)
})

test('status shows the zone rules, and fails for a broken channel, which it names to an admin', async () => {
  const { cronfire, attempt, json, server } = await startOperator()
  await expect.poll(() => attempt('status')).toMatchObject({ code: 0, out: expect.stringContaining(tzdataVersion()) })
  const { url } = await startReceiver(({ response }) => response.writeHead(404).end())
  await server.mutate('saveChannel', { name: 'ops-room', url })
  await cronfire(`add lossy --every 1h --webhook ${url}`)
  await attempt('run lossy --yes --wait')
  await expect.poll(() => attempt('status')).toMatchObject({ code: 1, out: expect.stringMatching(/ops-room.*404/) })
  const env = { CRONFIRE_TOKEN: (await json('token create monitor --role viewer')).token }
  expect(await attempt('status', { env })).toMatchObject({ code: 1, out: expect.stringContaining('1 broken') })
})

test('watch, runs and why show a late result as such', async () => {
  const { cronfire, background, worker, claimToken } = await startSilentRun()
  const { seen } = background('watch')
  await until(() => seen.err.includes('Watching'))
  const result = { claimToken, status: 'SUCCESS' as const, summary: 'all dumped', output: '12 tables' }
  await expect(worker.recordRunResult(result)).rejects.toThrow('lateResult')
  await expect.poll(() => seen.out).toMatch(/late SUCCESS +task +after TIMEOUT +all dumped/)
  expect((await cronfire('runs task')).out).toMatch(/TIMEOUT, late SUCCESS.*all dumped/)
  const { out } = await cronfire('why task')
  expect(out).toMatch(/Late report +all dumped\nLate output +12 tables/)
  expect(out).not.toContain('run it again')
})

test('stop finds work that goes on after its timeout', async () => {
  const { cronfire, worker, claimToken } = await startSilentRun()
  expect((await worker.heartbeatFire({ claimToken, progressed: true })).stop).toBe(false)
  await cronfire('stop task --yes')
  await expect(worker.heartbeatFire({ claimToken, progressed: true })).rejects.toThrow('Stop working')
})

test('a request that can no longer be approved leaves the list, and says why', async () => {
  const { cronfire, attempt, json } = await startOperator()
  await cronfire(`add tidy --every 1h ${MESSAGE}`)
  const [, id] = /cronfire approve (\S+)/.exec((await attempt('cancel tidy')).err)
  await cronfire('edit tidy --every 2h')
  expect(await json('approve')).toEqual([])
  expect((await attempt(`approve ${id}`)).err).toContain('has been edited')
})
