import { expect, test } from 'vitest'
import { eventually, HOUR, JOB, until } from '../support/api.ts'
import {
  codesOf,
  createJobs,
  expectFires,
  hourly,
  jobInput,
  letSchedulerLook,
  outcomeOf,
  replaceJob,
  requestConfirmation,
  setEnabled,
  startCleanServer,
  versionOf,
  webhook,
} from '../support/jobs.ts'
import { startReceiver } from '../support/receiver.ts'
import { newAgent } from '../support/runs.ts'
import { startServer } from '../support/server.ts'

async function startTwoNodes() {
  const one = await startCleanServer()
  return [one, await startCleanServer({ database: one.database })]
}

/** Makes `count` calls at once, taking the nodes in turn. */
const race = (nodes, count, call) =>
  Promise.all(Array.from({ length: count }, (_, index) => call(nodes[index % 2], index)))

test('of racing updates exactly one wins, and of racing creates with one key exactly one creates', async () => {
  const nodes = await startTwoNodes()
  let job = await nodes[0].createJob()
  for (let round = 0; round < 10; round++) {
    const outcomes = await race(nodes, 4, (node, index) =>
      node.attempt('updateCronJob', { ...versionOf(job), patch: { name: `by ${index}` } }, `cronJob { ${JOB} }`),
    )
    expect(outcomes.flatMap(codesOf)).toEqual(['DRIFT', 'DRIFT', 'DRIFT'])
    job = outcomes.find(({ cronJob }) => cronJob).cronJob

    const key = `key ${round}`
    for (const input of [{ job: jobInput({ dedupeKey: key }) }, { idempotencyKey: key, job: jobInput() }]) {
      const created = await race(nodes, 4, (node) => node.mutate('createCronJob', input, 'cronJob { id }'))
      expect(new Set(created.map(({ cronJob }) => cronJob.id)).size).toBe(1)
    }
    const rivals = await race(nodes, 4, (node, index) =>
      node.attempt('createCronJob', { job: jobInput({ dedupeKey: `rival ${round}`, name: `by ${index}` }) }),
    )
    expect(rivals.flatMap(codesOf)).toEqual(Array(3).fill('DUPLICATE_KEY'))
  }
  expect((await nodes[0].query('{ cronJobs { totalCount } }')).cronJobs.totalCount).toBe(31)
})

test('bulk creates of the same keys in opposite orders agree on the jobs', async () => {
  const nodes = await startTwoNodes()
  const jobs = Array.from({ length: 200 }, (_, index) => ({ dedupeKey: `key ${index}` }))
  const created = await race(nodes, 4, (node, index) => createJobs(node, index % 2 ? jobs : jobs.toReversed()))
  expect(new Set(created.flat().map(({ id }) => id)).size).toBe(200)
})

test('racing approvals run once, and of an approval and a rejection or an update one wins', async () => {
  const nodes = await startTwoNodes()
  const [one, other] = nodes
  for (const job of await createJobs(one, Array(8).fill({}))) {
    const ask = (name) => requestConfirmation(one, name, versionOf(job))
    const run = await ask('runCronJobNow')
    const approvals = await race(nodes, 4, (node) => node.approve(run.id))
    expect(new Set(approvals.map(({ fire }) => fire.id)).size).toBe(1)
    await expectFires(one, job, ['SUCCESS'])

    const { id } = await ask('runCronJobNow')
    const [approval, rejection] = await Promise.all([
      one.attempt('approveConfirmation', { id }),
      other.attempt('rejectConfirmation', { id }),
    ])
    expect([approval, rejection].flatMap(codesOf)).toEqual(['CONFIRMATION_CLOSED'])
    expect(await one.fires(job.id)).toHaveLength(approval.userErrors.length === 0 ? 2 : 1)

    const cancel = await ask('cancelCronJob')
    const outcomes = await Promise.all([
      one.attempt('approveConfirmation', { id: cancel.id }),
      other.attempt('updateCronJob', { ...versionOf(job), patch: { name: 'renamed' } }),
    ])
    expect(outcomes.flatMap(codesOf)).toEqual(['DRIFT'])
  }
})

test('against the tick, a pause lets no fire be made after it, and an update loses and doubles none', async () => {
  const nodes = await startTwoNodes()
  const [one] = nodes
  const receiver = await startReceiver()
  const startAt = one.inMs(HOUR)
  const jobs = await createJobs(one, Array(120).fill({ schedule: hourly({ startAt }), target: webhook(receiver.url) }))
  const [pausing, updating] = [jobs.slice(0, 60), jobs.slice(60)]
  await one.advanceTo(Date.parse(startAt) - 150)
  await nodes[1].advance(0)
  const [paused] = await Promise.all([
    race(nodes, 60, (node, index) => setEnabled(node, pausing[index], false)),
    race(nodes, 60, (node, index) => replaceJob(node, updating[index], { name: 'renamed' })),
  ])
  await letSchedulerLook(one)

  for (const job of updating) await expectFires(one, job, ['SUCCESS'])
  let delivered = updating.length
  for (const job of paused) {
    const outcomes = await eventually(async () => {
      const all = (await one.fires(job.id)).map(outcomeOf)
      expect([[], ['SUCCESS'], ['SKIPPED CANCELLED']]).toContainEqual(all)
      return all
    })
    if (outcomes[0] === 'SUCCESS') delivered++
    expect(outcomes.filter((outcome) => outcome === 'SUCCESS').length).toBeLessThanOrEqual(job.runCount)
  }
  expect(receiver.requests).toHaveLength(delivered)
})

test('subscribers on different nodes get the events of concurrent writers in one order, without gaps', async () => {
  const nodes = await startTwoNodes()
  const after = await nodes[0].eventCursor()
  const subscriptions = nodes.map((node) =>
    node.subscribe('subscription($after: String) { cronJobChanged(after: $after) { cursor cronJob { id } } }', {
      after,
    }),
  )
  const jobs = await race(nodes, 150, (node) => node.createJob())
  await until(() => subscriptions.every(({ events }) => events.length >= jobs.length))
  expect(subscriptions[1].events).toEqual(subscriptions[0].events)
  expect(subscriptions[0].events.map(({ cronJob }) => cronJob.id).sort()).toEqual(jobs.map(({ id }) => id).sort())
})

test("a report on a job that someone has locked waits for it, and holds up no other job's", async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const [blocked, free] = [await agent.startRun(), await agent.startRun()]
  const { waiting } = await server.app.services.db.transaction(async (tx) => {
    await tx.query('SELECT FROM "Lineage" WHERE "lineageId" = $1 FOR UPDATE', [blocked.job.lineageId])
    const waiting = agent.report(blocked)
    await until(
      async () =>
        (
          await server.sql(
            "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
          )
        ).length > 0,
    )
    expect((await agent.report(free)).fire.result.status).toBe('SUCCESS')
    return { waiting }
  })
  expect((await waiting).fire.result.status).toBe('SUCCESS')
})
