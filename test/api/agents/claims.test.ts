import { expect, test, vi } from 'vitest'
import { HOUR, MINUTE, until } from '../../support/api.ts'
import { hourlyJobs } from '../../support/nodes.ts'
import { codesOf, fireNext, newAgent, notificationsOf, runNow, update, yearly } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'

const idsOf = (claims) => claims.map(({ fire }) => fire.id)

test('a fire waits, is delivered by its claim, and succeeds only by its report', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const job = await server.createJob({ target: { agent: { agentId: agent.id, message: 'sum', payload: { n: [1] } } } })
  expect(await agent.claim()).toEqual([])
  const fire = await fireNext(server, job)
  expect(fire).toMatchObject({ status: 'PENDING', delivery: { status: 'PENDING' }, result: null })
  expect((await server.job(job.id)).status).toBe('FIRING')

  const [claim] = await agent.claim()
  expect(claim).toMatchObject({ message: 'sum', payload: { n: [1] }, previousResult: null, command: null })
  expect(claim.fire).toMatchObject({ id: fire.id, status: 'RUNNING', delivery: { status: 'DELIVERED' }, result: null })
  expect(await agent.claim({ workerName: 'another' })).toEqual([])

  const pulse = () => server.fire(fire.id, 'heartbeatAt progressAt progressNote workerName')
  const claimed = await pulse()
  await server.advance(MINUTE)
  expect(await agent.heartbeat(claim)).toEqual({ stop: false, userErrors: [] })
  const idle = await pulse()
  expect(idle).toMatchObject({ progressAt: null, workerName: 'worker' })
  expect(idle.heartbeatAt > claimed.heartbeatAt).toBe(true)
  await agent.heartbeat(claim, true, 'half way')
  const busy = await pulse()
  expect(busy).toMatchObject({ progressAt: busy.heartbeatAt, progressNote: 'half way' })

  const report = { summary: 'done', output: { zebra: 1, ant: [null] } }
  const accepted = await agent.report(claim, 'SUCCESS', report)
  expect(accepted.fire).toMatchObject({ status: 'FINISHED', lateResult: null })
  expect(accepted.fire.result).toEqual({ status: 'SUCCESS', source: 'AGENT', reason: null, ...report })
  expect(await agent.report(claim, 'SUCCESS', report)).toEqual(accepted)
  expect(await agent.release(claim)).toEqual(accepted)
  expect(await server.job(job.id)).toMatchObject({ status: 'ACTIVE', runCount: 1 })
  expect(await notificationsOf(server)).toEqual([])
})

test('an agent claims only its own fires, oldest first, narrowed by labels and limit', async () => {
  const server = await startServer()
  const [agent, other] = [await newAgent(server), await newAgent(server)]
  const due = (minutes, labels) =>
    server.createJob({ target: agent.target, labels, schedule: { once: { runAt: server.inMs(minutes * MINUTE) } } })
  const [d, c, b, a] = [await due(4, ['gpu', 'eu']), await due(3, []), await due(2, ['gpu']), await due(1, [])]
  const fires = []
  for (const job of [a, b, c, d]) fires.push((await fireNext(server, job)).id)

  expect(await other.claim({ limit: 100 })).toEqual([])
  expect(await agent.claim({ labels: ['us'] })).toEqual([])
  expect(idsOf(await agent.claim({ labels: ['gpu', 'eu'], limit: 100 }))).toEqual([fires[3]])
  expect(idsOf(await agent.claim())).toEqual([fires[0]])
  expect(idsOf(await agent.claim({ limit: 100 }))).toEqual([fires[1], fires[2]])
})

test('a long poll is woken by its fire, and ends empty when its time is up', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const job = await server.createJob({ target: agent.target })
  expect(await agent.claim({ waitSeconds: 1 })).toEqual([])

  // With its fallback poll drawn out beyond the test, only the fire can wake it.
  const { hints } = server.app.services.db
  const watch = hints.watch.bind(hints)
  let waiting = false
  vi.spyOn(hints, 'watch').mockImplementation((...topics) => {
    const watcher = watch(...topics)
    const wait = watcher.wait.bind(watcher)
    return Object.assign(watcher, {
      wait(ms, signal) {
        waiting = true
        return wait(ms > 1000 ? 5 * MINUTE : ms, signal)
      },
    })
  })
  const poll = agent.claim({ waitSeconds: 300 })
  await until(() => waiting)
  const fire = await fireNext(server, job)
  expect(idsOf(await poll)).toEqual([fire.id])
})

test('previousResult is the latest SUCCESS or PARTIAL of the lineage, and each status counts as it should', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  let job = await server.createJob({ target: agent.target })
  async function run(status) {
    await fireNext(server, job)
    const [claim] = await agent.claim()
    const { fire } = await agent.report(claim, status, { output: status })
    expect(fire.result).toMatchObject({ status, source: 'AGENT', reason: null })
    const { consecutiveFailures, consecutiveSkips, firstLossAt } = await server.job(job.id)
    return [claim.previousResult?.output, consecutiveFailures, consecutiveSkips, firstLossAt !== null]
  }
  expect(await run('SUCCESS')).toEqual([undefined, 0, 0, false])
  expect(await run('SKIPPED')).toEqual(['SUCCESS', 0, 1, false])
  expect(await run('FAILED')).toEqual(['SUCCESS', 1, 1, true])
  job = await update(server, job, { name: 'renamed' })
  expect(await run('TIMEOUT')).toEqual(['SUCCESS', 2, 1, true])
  expect(await run('UNKNOWN')).toEqual(['SUCCESS', 3, 1, true])
  expect(await run('PARTIAL')).toEqual(['SUCCESS', 0, 0, false])
  expect(await run('SUCCESS')).toEqual(['PARTIAL', 0, 0, false])
})

test('a bad token, claim or result is refused with its cause and changes nothing', async () => {
  const server = await startServer()
  const [agent, other] = [await newAgent(server), await newAgent(server)]
  const claim = await agent.startRun()
  const state = () =>
    server.fire(claim.fire.id, 'status heartbeatAt progressAt result { status } lateResult { status }')
  const before = await state()

  const unknownToken = [{ code: 'NOT_FOUND', field: ['input', 'claimToken'], message: expect.stringMatching(/claim/) }]
  const tries = [
    ...['', 'nonsense', claim.fire.id, claim.claimToken.slice(0, -1)].map((claimToken) => [agent, { claimToken }]),
    [other, claim],
  ]
  for (const [who, held] of tries) {
    expect(await who.heartbeat(held, true)).toEqual({ stop: true, userErrors: unknownToken })
    expect(await who.report(held)).toEqual({ fire: null, userErrors: unknownToken })
    expect(await who.release(held)).toEqual({ fire: null, userErrors: unknownToken })
  }

  const invalid = (name) => [{ code: 'INVALID_INPUT', field: ['input', name], message: expect.stringContaining(name) }]
  const deep = Array.from({ length: 40 }).reduce((inner) => [inner], 1)
  for (const bad of [
    { summary: 'x'.repeat(10_001) },
    { summary: '\0' },
    { output: 'x'.repeat(300_000) },
    { output: deep },
  ]) {
    expect((await agent.report(claim, 'SUCCESS', bad)).userErrors).toEqual(invalid(Object.keys(bad)[0]))
  }
  expect((await agent.heartbeat(claim, true, 'x'.repeat(1001))).userErrors).toEqual(invalid('note'))
  for (const bad of [
    { workerName: ' ' },
    { startFingerprint: '' },
    { limit: 0 },
    { limit: 501 },
    { waitSeconds: 301 },
  ]) {
    const refusal = await agent.attempt('claimFires', { ...agent.worker, startFingerprint: 'new', ...bad })
    expect(refusal.userErrors).toEqual(invalid(Object.keys(bad)[0]))
  }
  expect(await state()).toEqual(before)
  expect(codesOf(await agent.report(claim))).toEqual([])
})

test('a job must target an agent that exists and is not revoked', async () => {
  const server = await startServer()
  const [person, revoked] = [await server.principal('EDITOR'), await newAgent(server)]
  await server.mutate('revokePrincipal', { id: revoked.id })
  for (const agentId of ['nobody', person.id, revoked.id]) {
    const job = { name: 'job', schedule: yearly(server), target: { agent: { agentId, message: 'work' } } }
    const { userErrors } = await server.attempt('createCronJob', { job })
    expect(userErrors).toMatchObject([{ field: ['input', 'job', 'target', 'agent', 'agentId'] }])
  }
})

test('a claim outlasts a restart, an update and a pause, which calls off only what still waits', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const hourly = { interval: { everySeconds: 3600 } }
  const claim = await agent.startRun({ schedule: hourly, policy: { overlap: 'ALLOW', silenceTimeoutSeconds: 86_400 } })
  const waiting = await fireNext(server, claim.job)
  const manual = await runNow(server, await server.createJob({ target: agent.target }))
  await server.restart()
  const next = await update(server, claim.job, { name: 'renamed' })
  await server.mutate('setCronJobEnabled', { id: next.id, enabled: false })

  expect((await server.fire(waiting.id)).result).toMatchObject({ status: 'SKIPPED', reason: 'CANCELLED' })
  expect(idsOf(await agent.claim({ limit: 9 }))).toEqual([manual.id])
  expect(await agent.heartbeat(claim)).toEqual({ stop: false, userErrors: [] })
  expect((await agent.report(claim, 'FAILED')).fire.cronJob.id).toBe(claim.job.id)
  expect(await server.job(next.id)).toMatchObject({ status: 'PAUSED', consecutiveFailures: 1 })
})

test('reports that arrive together are each answered as if alone, whatever the others are', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  await hourlyJobs(server, 30, agent.target)
  await server.advance(HOUR)
  await until(async () => (await server.sql('SELECT FROM "Task"')).length === 30)
  const claims = await agent.claim({ limit: 30 })

  const answers = await Promise.all(
    claims.map((claim) =>
      Promise.all([
        agent.report({ claimToken: `${claim.claimToken}x` }),
        agent.report({ claimToken: 'nothing' }),
        agent.report(claim, 'SUCCESS'),
        agent.report(claim, 'FAILED'),
      ]),
    ),
  )

  for (const [index, [forged, unknown, ...rivals]] of answers.entries()) {
    expect([forged, unknown].map(codesOf)).toEqual([['NOT_FOUND'], ['NOT_FOUND']])
    expect(rivals.flatMap(codesOf)).toEqual(['CLAIM_LOST'])
    const [won, lost] = codesOf(rivals[0]).length === 0 ? ['SUCCESS', 'FAILED'] : ['FAILED', 'SUCCESS']
    expect(await server.fire(claims[index].fire.id)).toMatchObject({
      result: { status: won },
      lateResult: { status: lost },
    })
  }
  expect(await server.sql('SELECT sum("openFires")::int AS open FROM "Lineage"')).toEqual([{ open: 0 }])
})
