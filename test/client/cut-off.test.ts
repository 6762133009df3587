import { readFileSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { startRunner } from '../../src/runner/index.ts'
import { until } from '../support/api.ts'
import { scratchDirectory } from '../support/database.ts'
import { expectFires } from '../support/jobs.ts'
import { startReceiver } from '../support/receiver.ts'
import { fireNext } from '../support/runs.ts'
import { serverWithAgent, stoppedAfterTest } from './support.ts'

test('a runner that was cut off lets its command finish, and starts no second copy beside it', {
  tags: 'long',
}, async () => {
  const { server, agent, access, awaitField } = await serverWithAgent()
  const link = { isCut: false, claims: 0 }
  const proxy = await startReceiver(async ({ body }, response) => {
    if (link.isCut) return void response.writeHead(502).end()
    const isClaim = body.query.includes('claimFires')
    link.claims += isClaim
    response.end(JSON.stringify(await agent.raw(body.query, body.variables).catch(() => null)))
    link.claims -= isClaim
  })
  stoppedAfterTest(startRunner({ ...access, url: proxy.url, waitSeconds: 1, onError() {} }))
  const directory = scratchDirectory()
  const command = `cd '${directory}'; echo start >> log; until [ -e done ]; do sleep 0.05; done; echo end >> log`
  const job = await server.createJob({
    target: { command: { agentId: agent.id, command } },
    policy: { silenceTimeoutSeconds: 3 },
  })
  const first = await fireNext(server, job)
  await awaitField(first, 'startedAt')

  link.isCut = true
  expect((await awaitField(first, 'result')).status).toBe('TIMEOUT')
  await until(() => link.claims === 0)
  await server.mutate('updateCronJob', {
    id: job.id,
    expectedVersion: 1,
    patch: { policy: { silenceTimeoutSeconds: 300 } },
  })
  await fireNext(server, job)
  link.isCut = false
  await until(() => link.claims > 0)
  await expectFires(server, job, ['TIMEOUT TIMEOUT', 'PENDING'])

  writeFileSync(`${directory}/done`, '')
  expect((await awaitField(first, 'lateResult')).status).toBe('SUCCESS')
  await expectFires(server, job, ['TIMEOUT TIMEOUT', 'SUCCESS'])
  expect(readFileSync(`${directory}/log`, 'utf8')).toBe('start\nend\nstart\nend\n')
})
