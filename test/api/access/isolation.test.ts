import { expect, test } from 'vitest'
import { until } from '../../support/api.ts'
import { codesOf, finishedRun, fireNext, newAgent, runNow, update } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'
import { daily, days, start as startBackfill } from '../backfill/support.ts'
import { MARKER, startWorld } from './world.ts'

const idsIn = (value) => [
  ...new Set(JSON.stringify(value).match(/\b(job|fire|msg|run|conf|note|chan|wf|fill)_[0-9A-Z]{26,}/g)),
]

/** How each kind of event leads to its job. */
const OWNER = {
  backfillChanged: '{ backfill { cronJob { id } } }',
  confirmationChanged: '{ confirmation { cronJob { id } } }',
  cronJobChanged: '{ cronJob { id } }',
  fireStatusChanged: '{ fire { cronJob { id } } }',
  messageCreated: '{ message { fire { cronJob { id } } } }',
  notificationCreated: '{ notification { cronJob { id } } }',
  workflowRunChanged: '{ workflowRun { fire { cronJob { id } } } }',
}

test('to an agent without a grant, no query, count or mutation shows that a job exists', async () => {
  const { server, schema, ids, worker, everythingUnder } = await startWorld()
  await runNow(server, await server.createJob({ target: worker.target }))
  const stranger = await newAgent(server)
  const fields = Object.values(schema.getQueryType().getFields())
  const answers = await Promise.all(fields.map((field) => stranger.raw(`{ ${everythingUnder(field, 1)} }`)))
  const errors = answers.flatMap((answer) => answer.errors ?? [])
  expect(errors.filter(({ extensions }) => extensions.code !== 'FORBIDDEN')).toEqual([])
  expect(idsIn(answers)).toEqual([])
  expect(JSON.stringify(answers)).not.toMatch(new RegExp(`${MARKER}|private job`))

  for (const id of Object.values(ids)) {
    const text = `{ node(id: "${id}") { id } }`
    expect([await stranger.query(text), await server.query(text)]).toEqual([{ node: null }, { node: { id } }])
  }
  const counts = `{
    cronJobs(filter: { includeReplaced: true }) { totalCount pageInfo { hasNextPage hasPreviousPage } }
    byAgent: cronJobs(filter: { agentId: "${worker.id}" }) { totalCount }
    confirmations(cronJobId: "${ids.cronJob}") { totalCount }
    fires(filter: { cronJobId: "${ids.cronJob}" }) { nodes { id } }
    scheduler { openFires }
    statistics { total { fires } }
    actions { name }
  }`
  expect(await stranger.query(counts)).toEqual({
    cronJobs: { totalCount: 0, pageInfo: { hasNextPage: false, hasPreviousPage: false } },
    byAgent: { totalCount: 0 },
    confirmations: { totalCount: 0 },
    fires: { nodes: [] },
    scheduler: { openFires: 0 },
    statistics: { total: { fires: 0 } },
    actions: [],
  })

  const unknown = (id) => id.replace(/.{8}$/, '00000000')
  for (const [name, id, rest] of [
    ['updateCronJob', ids.cronJob, { expectedVersion: 9, patch: { name: ' ' } }],
    ['setCronJobEnabled', ids.cronJob, { enabled: true }],
    ['duplicateCronJob', ids.cronJob],
    ['skipNextOccurrence', ids.cronJob],
    ['rotatePingUrl', ids.cronJob],
    ['restoreSkippedOccurrences', ids.cronJob],
    ['cancelCronJob', ids.cronJob, { expectedVersion: 9 }],
    ['runCronJobNow', ids.cronJob, { expectedVersion: 9 }],
    ['stopFire', ids.fire],
    ['stopBackfill', ids.backfill],
    ['retryFire', ids.fire],
    ['cancelWorkflowRun', ids.workflowRun],
    ['resumeWorkflowRun', ids.workflowRun],
  ]) {
    const refusal = await stranger.attempt(name, { id, ...rest })
    expect(codesOf(refusal), name).toEqual(['NOT_FOUND'])
    expect(refusal).toEqual(await stranger.attempt(name, { id: unknown(id), ...rest }))
  }
  expect((await stranger.createJob({ dedupeKey: 'key0' })).id).not.toBe(ids.cronJob)
})

test('an agent’s subscriptions pass over all that is not its own, also when replayed', async () => {
  const { server, schema, ids, start } = await startWorld()
  const agent = await newAgent(server, { allowedTargets: ['WORKFLOW'] })
  const own = await agent.createJob({ schedule: daily, target: { workflow: { workflowId: ids.workflow } } })
  await finishedRun(server, await runNow(server, own))
  await startBackfill(server, own, days(1))

  for (const field of Object.values(schema.getSubscriptionType().getFields())) {
    if (!String(field.type).endsWith('Event!')) continue
    // Its own events are the newest, so the first to arrive shows that all the others were left out.
    const feed = agent.subscribe(`subscription { ${field.name}(after: "${start}") ${OWNER[field.name]} }`)
    await until(() => feed.events[0] ?? feed.errors[0])
    expect(idsIn(feed.events), field.name).toEqual([own.id])
  }
  for (const text of [
    `fireHeartbeat(id: "${ids.fire}") { id }`,
    `logAppended(id: "${ids.cronJob}") { text }`,
    `cronJobChanged(cronJobIds: ["${ids.cronJob}"]) { at }`,
  ]) {
    const refused = agent.subscribe(`subscription { ${text} }`)
    expect(await until(() => refused.errors[0])).toMatchObject({ extensions: { code: 'NOT_FOUND' } })
  }
})

test('a removed grant takes effect at once, in open subscriptions and behind an idempotency key', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const [job, own] = [await server.createJob(), await agent.createJob()]
  const grant = (level) => server.mutate('setGrant', { cronJobId: job.id, agentId: agent.id, level })
  await grant('MANAGE')
  const feed = agent.subscribe(
    `subscription($after: String) { messageCreated(after: $after) ${OWNER.messageCreated} }`,
    {
      after: await agent.eventCursor(),
    },
  )
  const request = { id: job.id, expectedVersion: 2, idempotencyKey: 'once' }
  await server.approve((await agent.mutate('runCronJobNow', request, 'confirmation { id }')).confirmation.id)
  await until(() => feed.events[0])

  await grant(null)
  await runNow(server, job)
  await runNow(server, own)
  await until(() => feed.events[1])
  expect(feed.events.flatMap(idsIn)).toEqual([job.id, own.id])
  expect(await agent.job(job.id)).toBeNull()
  expect(await agent.attempt('runCronJobNow', request, 'cronJob { id } fire { id }')).toMatchObject({
    cronJob: null,
    fire: null,
    userErrors: [{ code: 'NOT_FOUND' }],
  })
})

test('an agent that a job no longer targets may finish its fire, and learns nothing of what came after', async () => {
  const server = await startServer()
  const [former, successor] = [await newAgent(server), await newAgent(server)]
  const schedule = { interval: { everySeconds: 600 } }
  const job = await server.createJob({ target: former.target, schedule, policy: { overlap: 'ALLOW' } })
  const waiting = await fireNext(server, job)
  const next = await update(server, job, {
    name: MARKER,
    target: { agent: { agentId: successor.id, message: MARKER } },
  })
  await fireNext(server, next)
  await successor.report((await successor.claim())[0], 'SUCCESS', { output: MARKER })
  expect(await former.job(job.id)).toBeNull()

  const { claims } = await former.mutate(
    'claimFires',
    former.worker,
    `claims { claimToken previousResult { output } fire { id cronJob {
      current { name } replacedBy { name } lastFire { result { output } } recentFires { id } fires { nodes { id } }
      auditLog { nodes { cronJob { name } } } statistics { total { fires } } } } }`,
  )
  expect(claims).toMatchObject([
    { fire: { id: waiting.id, cronJob: { recentFires: [], statistics: { total: { fires: 0 } } } } },
  ])
  expect(JSON.stringify(claims)).not.toContain(MARKER)
  expect(codesOf(await former.report(claims[0]))).toEqual([])
})

test('a grant on a person’s job does not let an agent try out people’s dedupe keys', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const [, shared] = [await server.createJob({ dedupeKey: 'taken' }), await server.createJob()]
  await server.mutate('setGrant', { cronJobId: shared.id, agentId: agent.id, level: 'MANAGE' })
  const withKey = (dedupeKey) =>
    agent.attempt('updateCronJob', { id: shared.id, expectedVersion: 2, dryRun: true, patch: { dedupeKey } })
  expect(await withKey('taken')).toEqual(await withKey('free'))
})
