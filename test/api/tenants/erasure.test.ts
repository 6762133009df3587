import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { restoreBackup } from '../../../src/backup/restore.ts'
import { fromServer, saveBackup } from '../../../src/backup/save.ts'
import { DAY, MINUTE, until } from '../../support/api.ts'
import { scratchDirectory } from '../../support/database.ts'
import { cancelJob, codesOf, jobInput, replaceJob, startCleanServer, storedState } from '../../support/jobs.ts'
import { newAgent, runNow } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'
import { jobsDueSoon, signIn, untilErased, untilFires } from '../../support/tenants.ts'
import { MARKER, startWorld, WRITE_ONLY } from '../access/world.ts'

async function backUp(server) {
  const file = join(scratchDirectory(), 'backup.gz')
  await saveBackup(file, fromServer(new URL('/backup', server.url), `Bearer ${server.token}`))
  return { file, text: gunzipSync(readFileSync(file)).toString() }
}

const idsIn = (text) => new Set(text.match(/\b[a-z]+_[0-9A-Z]{26,}/g))

test('a deleted tenant is gone at once, and after a restart a backup holds no trace of it', async () => {
  const { service, server, ids, start } = await startWorld({ tenant: 'alice@example.com' })
  const pool = await newAgent(service, { shared: true })
  const alice = await signIn(service, 'alice@example.com')
  const running = await alice.createJob({ target: pool.target })
  await service.confirm('runCronJobNow', { id: running.id, expectedVersion: 1, idempotencyKey: MARKER })
  const [claim] = await pool.claim()
  await server.mutate('createCronJob', { job: jobInput(), idempotencyKey: MARKER })
  const deleted = await alice.createJob()
  await runNow(alice, deleted)
  await alice.mutate('deleteCronJob', { id: (await cancelJob(alice, deleted)).id })
  const { viewer } = await service.query('{ viewer { id } }')
  const hers = [...idsIn((await backUp(service)).text)].filter(
    (id) => !/^cronfire/.test(id) && ![pool.id, viewer.id].includes(id),
  )
  const { webhookSigningSecret } = await server.query('{ webhookSigningSecret }')

  // Her events share pages with his.
  const bob = await signIn(service, 'bob')
  await jobsDueSoon(service, alice, 2)
  const [his] = await jobsDueSoon(service, bob, 1)
  await service.advance(MINUTE)
  await until(async () => (await bob.fires(his.id))[0])

  // With no scheduler, nothing is erased yet.
  await service.restart({ role: 'api' })
  const feed = alice.subscribe(`subscription { cronJobChanged(after: "${start}") { at } }`)
  await until(() => feed.events[0])
  await service.mutate('deleteTenant', { key: 'alice@example.com' })
  expect(await until(() => feed.errors[0])).toMatchObject({ extensions: { code: 'UNAUTHENTICATED' } })
  expect((await alice.raw('{ viewer { id } }')).errors[0].extensions.code).toBe('UNAUTHENTICATED')
  expect([(await pool.heartbeat(claim)).stop, codesOf(await pool.report(claim))]).toEqual([true, ['NOT_FOUND']])
  for (const id of Object.values(ids))
    expect(await service.query(`{ node(id: "${id}") { id } }`)).toEqual({ node: null })
  expect(await service.query('{ cronJobs { totalCount } tenants { nodes { key } } }')).toEqual({
    cronJobs: { totalCount: 1 },
    tenants: { nodes: [{ key: 'bob' }] },
  })
  const namesake = await signIn(service, 'alice@example.com')
  expect(await namesake.query('{ cronJobs { totalCount } }')).toEqual({ cronJobs: { totalCount: 0 } })
  await service.mutate('deleteTenant', { key: 'alice@example.com' })
  expect(codesOf(await service.attempt('deleteTenant', { key: 'alice@example.com' }))).toEqual(['NOT_FOUND'])
  expect((await backUp(service)).text).toContain(MARKER)

  await service.restart()
  await untilErased(service)
  const { text } = await backUp(service)
  expect(hers.length).toBeGreaterThan(50)
  const traces = [...hers, 'alice', MARKER, WRITE_ONLY, 'private job', webhookSigningSecret]
  expect(traces.filter((trace) => text.includes(trace))).toEqual([])
  for (const api of [bob, service]) {
    const replay = api.subscribe(`subscription { fireStatusChanged(after: "${start}") { fire { cronJob { id } } } }`)
    expect(await until(() => replay.events[0] ?? replay.errors[0])).toEqual({ fire: { cronJob: { id: his.id } } })
  }
})

test('a restored tenant has its tokens, quotas, secret and jobs', { tags: ['long'] }, async () => {
  const server = await startServer()
  await server.mutate('saveTenantDefaults', { maxLiveJobs: 5 })
  await server.mutate('saveTenant', { key: 'alice', maxRunning: 2 })
  const alice = await signIn(server, 'alice')
  await jobsDueSoon(server, alice, 2)
  await server.advance(MINUTE)
  await untilFires(server, 2)
  const database = { dataDir: scratchDirectory() }
  await restoreBackup((await backUp(server)).file, database.dataDir)
  const copy = await startServer({ database })
  const [own, secret] = [
    '{ tenant { id key maxLiveJobs maxRunning liveJobs } fires { nodes { id } } }',
    '{ webhookSigningSecret }',
  ]
  expect(await copy.as(alice.token).query(own)).toEqual(await alice.query(own))
  expect(await copy.inTenant('alice').query(secret)).toEqual(await server.inTenant('alice').query(secret))
})

test('deleteCronJob removes an ended job with its whole lineage, and subscribers pass over its events', async () => {
  const server = await startCleanServer()
  const [agent, after] = [await newAgent(server), await server.eventCursor()]
  const empty = await storedState(server)
  const input = { job: jobInput(), idempotencyKey: 'once' }
  const { cronJob: first } = await server.mutate('createCronJob', input, 'cronJob { id version }')
  await runNow(server, first)
  const second = await replaceJob(server, first, { target: agent.target })
  await runNow(server, second)
  const [claim] = await agent.claim()
  const remove = async () => codesOf(await server.attempt('deleteCronJob', { id: first.id }))
  expect(await remove()).toEqual(['INVALID_INPUT'])
  await cancelJob(server, second)
  expect(await remove()).toEqual(['JOB_FIRING'])
  await agent.report(claim, 'FAILED')
  expect([await remove(), await remove()]).toEqual([[], ['NOT_FOUND']])
  expect({ ...(await storedState(server)), Event: null, IdempotencyKey: null }).toEqual(empty)
  expect(codesOf(await server.attempt('createCronJob', input))).toEqual(['NOT_FOUND'])

  const { id } = await server.createJob()
  const feed = server.subscribe(`subscription { cronJobChanged(after: "${after}") { cronJob { id } } }`)
  expect(await until(() => feed.events[0] ?? feed.errors[0])).toEqual({ cronJob: { id } })
})

test('cancelled jobs stay unless a retention is set, and a replaced version stays with its live job', async () => {
  const server = await startCleanServer()
  const [cancelled, replaced] = [await server.createJob(), await server.createJob({ enabled: false })]
  await cancelJob(server, cancelled)
  await replaceJob(server, replaced, { name: 'new' })
  await server.advance(400 * DAY)
  const kept = async () => {
    await server.prune()
    return [await server.job(cancelled.id), await server.job(replaced.id)].map(Boolean)
  }
  expect(await kept()).toEqual([true, true])
  await server.restart({ keepCancelledJobsDays: 30 })
  expect(await kept()).toEqual([false, true])
})
