import fc from 'fast-check'
import { expect, test } from 'vitest'
import { eventually, HOUR } from '../support/api.ts'
import { message, startSilentReceiver, webhook } from '../support/jobs.ts'
import { saveWorkflow } from '../support/runs.ts'
import { startServer } from '../support/server.ts'
import { ModelJob, PAUSE_AFTER_LOSSES, STEPS } from './lifecycle-model.ts'

/** A sequence stays within a day, after which waiting fires and confirmations end by themselves. */
const LAST_HOUR = 22
const VIEW = `status version nextFireAt runCount consecutiveFailures consecutiveSkips
  fires(first: 100) {
    nodes { id scheduledFor manual missedOccurrences status result { status reason } workflowRun { status } }
  }`

const some = (...values) => fc.constantFrom(...values)
/** Deadlines fall on the half hour, between occurrences. */
const deadline = some(null, null, null, 0.5, 2.5, 4.5)
const schedules = fc.record({ first: some(1, 1, 2), every: some(1, 1, 1, 2, null), endAt: deadline })
const definitions = fc.record({
  schedule: schedules,
  expiresAt: deadline,
  maxRuns: some(null, null, 1, 2, 3),
  overlap: some('SKIP', 'ALLOW', 'QUEUE', 'REPLACE'),
  kind: some(
    'message FIRE_ALL',
    'message FIRE_ONCE',
    'message SKIP',
    'agent FIRE_ONCE',
    'agent FIRE_ONCE',
    'agent SKIP',
    'webhook FIRE_ONCE',
    'webhook SKIP',
    'workflow FIRE_ONCE',
    'workflow FIRE_ONCE',
    'workflow SKIP',
  ),
  enabled: some(true, true, true, false),
})
const step = (weight, name, fields = {}) => ({
  weight,
  arbitrary: fc.record({ name: fc.constant(name), index: fc.nat(11), ...fields }),
})
const steps = fc.oneof(
  step(6, 'advance', { hours: some(1, 1, 1, 2, 3, 5) }),
  step(1, 'create', { definition: definitions }),
  step(1, 'duplicate'),
  step(4, 'setEnabled', { enabled: fc.boolean() }),
  step(2, 'update', { schedule: fc.option(schedules, { freq: 2 }), stale: some(false, false, true) }),
  step(2, 'request', { action: some('runCronJobNow', 'runCronJobNow', 'cancelCronJob') }),
  step(2, 'decide', { approve: some(true, true, true, false) }),
  step(4, 'claim'),
  step(8, 'report', { status: some('SUCCESS', 'FAILED') }),
)

/** Takes each step on the server and in the model, and compares their refusals. */
async function pairOn(server) {
  const origin = Math.ceil(+server.now() / HOUR) * HOUR
  await server.advanceTo(origin)
  const agent = await server.principal('AGENT')
  const receiver = await startSilentReceiver()
  const hook = webhook(receiver.url, { timeoutSeconds: 300 })
  const workflowId = await saveWorkflow(server, { [STEPS[0]]: hook, between: message(), [STEPS[1]]: hook })
  const targets = {
    message: message(),
    agent: { agent: { agentId: agent.id, message: 'work' } },
    webhook: hook,
    workflow: { workflow: { workflowId } },
  }
  const openRequests = (fireId) =>
    receiver.requests.filter(({ body, response }) => body.data.fireId === fireId && !response.closed)
  const clock = { now: 0 }
  const [jobs, confirmations, claimTokens] = [[], [], new Map()]
  const pick = (items, index) => items[index % items.length]
  const timeOf = (hour) => (hour === null ? null : new Date(origin + hour * HOUR).toISOString())
  const hourOf = (time) => time && Math.floor((Date.parse(time) - origin) / HOUR)
  const fromNow = (hours) => (hours === null ? null : clock.now + hours)
  const placed = ({ first, every, endAt }) => ({
    first: fromNow(first),
    every,
    endAt: every && endAt && fromNow(first + endAt),
  })
  const scheduleInput = ({ first, every, endAt }) =>
    every
      ? { interval: { everySeconds: every * 3600, startAt: timeOf(first), endAt: timeOf(endAt) } }
      : { once: { runAt: timeOf(first) } }

  async function call(name, input, refusal, selection = 'cronJob { id }') {
    const payload = await server.attempt(name, input, selection)
    expect(payload.userErrors.map(({ code }) => code)).toEqual(refusal ? [refusal] : [])
    return refusal ? null : payload
  }

  const actions = {
    async advance({ hours }) {
      const since = clock.now
      clock.now = Math.min(since + hours, LAST_HOUR)
      for (const { model } of jobs) model.serve(since)
      await server.advanceTo(timeOf(clock.now))
    },
    async create({ definition: { kind, enabled, overlap, maxRuns, ...timing } }) {
      const [target, missed] = kind.split(' ')
      const [schedule, expiresAt] = [placed(timing.schedule), timing.expiresAt && fromNow(timing.expiresAt + 2)]
      const definition = { schedule, expiresAt, maxRuns, target, missed, overlap }
      const patience = { claimTimeoutSeconds: 86_400, silenceTimeoutSeconds: 86_400, inactivityTimeoutSeconds: 0 }
      const { id } = await server.createJob({
        enabled,
        maxRuns,
        schedule: scheduleInput(schedule),
        expiresAt: timeOf(expiresAt),
        policy: { missed, overlap, pauseAfterLosses: PAUSE_AFTER_LOSSES, pauseAfterSeconds: 0, ...patience },
        target: targets[target],
      })
      jobs.push({ id, model: new ModelJob(clock, definition, enabled ? 'ACTIVE' : 'PAUSED') })
    },
    async duplicate(_, { id, model }) {
      const { cronJob } = await call('duplicateCronJob', { id })
      jobs.push({ id: cronJob.id, model: new ModelJob(clock, model.definition, 'DRAFT') })
    },
    setEnabled: ({ enabled }, { id, model }) => call('setCronJobEnabled', { id, enabled }, model.setEnabled(enabled)),
    async update({ schedule: given, stale }, job) {
      const schedule = given ? placed(given) : undefined
      const patch = schedule ? { schedule: scheduleInput(schedule) } : { name: `name ${job.model.changes}` }
      const input = { id: job.id, expectedVersion: job.model.version + Number(stale), patch }
      const payload = await call('updateCronJob', input, stale ? 'DRIFT' : job.model.update(schedule))
      job.id = payload?.cronJob.id ?? job.id
    },
    async request({ action }, { id, model }) {
      const input = { id, expectedVersion: model.version }
      const payload = await call(action, input, model.obstacleTo(action), 'confirmation { id }')
      if (payload) confirmations.unshift({ id: payload.confirmation.id, action, model, changes: model.changes })
    },
    async decide({ index, approve }) {
      const confirmation = pick(confirmations.slice(0, 2), index)
      if (!confirmation) return
      const { id, action, model, changes, approved } = confirmation
      const name = approve ? 'approveConfirmation' : 'rejectConfirmation'
      if (approved !== undefined) return call(name, { id }, approved !== approve && 'CONFIRMATION_CLOSED')
      const refusal = approve && (changes === model.changes ? model.obstacleTo(action) : 'DRIFT')
      if (!(await call(name, { id }, refusal))) return
      confirmation.approved = approve
      if (approve) model.carryOut(action)
    },
    async claim() {
      for (const { model } of jobs) model.workerReturns()
      const waiting = jobs.flatMap(({ model }) => model.fires).filter(({ state }) => state === 'PENDING')
      const input = { workerName: 'worker', startFingerprint: 'one', limit: 100 }
      const total = claimTokens.size + waiting.length
      await eventually(async () => {
        const { claims } = await agent.mutate('claimFires', input, 'claims { claimToken fire { id } }')
        for (const { fire, claimToken } of claims) claimTokens.set(fire.id, claimToken)
        expect(claimTokens.size).toBe(total)
      })
      for (const fire of waiting) fire.state = 'RUNNING'
    },
    async report({ index, status }) {
      const job = pick(
        jobs.filter(({ model }) => model.running.length > 0),
        index,
      )
      if (!job) return
      const [fire] = job.model.running
      const { id } = (await server.fires(job.id, 'id'))[job.model.fires.indexOf(fire)]
      const [request] = openRequests(id)
      if (request) request.response.writeHead(status === 'SUCCESS' ? 200 : 400).end()
      else await agent.mutate('recordRunResult', { claimToken: claimTokens.get(id), status })
      job.model.report(fire, request && status === 'FAILED' ? 'FAILED TARGET_ERROR' : status)
    },
  }

  async function compare({ id, model }) {
    const { fires, nextFireAt, ...job } = await server.job(id, VIEW)
    const seen = fires.nodes
      .reverse()
      .map(({ id, scheduledFor, manual, missedOccurrences, status, result, workflowRun }) => ({
        at: hourOf(scheduledFor),
        manual,
        missed: missedOccurrences,
        state: result ? `${result.status} ${result.reason ?? ''}`.trim() : status,
        run: workflowRun?.status,
        requests: openRequests(id).map(({ body }) => body.data.step ?? 'webhook'),
      }))
    const isSent = (fire) => model.definition.target !== 'agent' && model.running.includes(fire)
    expect({ ...job, nextFireAt: hourOf(nextFireAt), fires: seen }).toEqual({
      status: model.status,
      version: model.version,
      nextFireAt: model.nextFireAt,
      runCount: model.runCount,
      consecutiveFailures: model.failures,
      consecutiveSkips: model.skips,
      fires: model.fires.map((fire) => ({
        at: fire.at,
        manual: fire.manual,
        missed: fire.missed,
        state: fire.state.replace('HELD', 'PENDING'),
        run: fire.run,
        requests: isSent(fire) ? [fire.step ?? 'webhook'] : [],
      })),
    })
  }

  return async (next) => {
    await actions[next.name](next, pick(jobs, next.index))
    await eventually(() => Promise.all(jobs.map(compare)))
  }
}

const sequences = fc.tuple(
  fc.array(definitions, { minLength: 4, maxLength: 4 }),
  fc.array(steps, { minLength: 30, maxLength: 30 }),
)

async function agreeOn(seed) {
  const agree = fc.asyncProperty(sequences, async ([first, rest]) => {
    const take = await pairOn(await startServer())
    for (const definition of first) await take({ name: 'create', definition })
    for (const next of rest) await take(next)
  })
  // A disagreement shows only once the wait for agreement has run out, which makes shrinking too slow.
  await fc.assert(agree, { seed, numRuns: 1, endOnFailure: true, unbiased: true, includeErrorInReport: true })
}

for (let seed = 1; seed <= 20; seed++) {
  const tags = seed > 4 ? ['long'] : []
  test(`random calls and clock moves agree with a model of the lifecycle (seed ${seed})`, { tags }, () => agreeOn(seed))
}
