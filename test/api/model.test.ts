import fc from 'fast-check'
import { expect, test } from 'vitest'
import { eventually, HOUR } from '../support/api.ts'
import { startServer } from '../support/server.ts'
import { ModelJob, PAUSE_AFTER_LOSSES } from './lifecycle-model.ts'

/** A sequence stays within a day, after which waiting fires and confirmations end by themselves. */
const LAST_HOUR = 22
const VIEW = `status version nextFireAt runCount consecutiveFailures consecutiveSkips
  fires(first: 100) { nodes { scheduledFor manual missedOccurrences status result { status reason } } }`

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
  step(5, 'report', { status: some('SUCCESS', 'FAILED') }),
)

/** Takes each step on the server and in the model, and compares their refusals. */
async function pairOn(server) {
  const origin = Math.ceil(+server.now() / HOUR) * HOUR
  await server.advanceTo(origin)
  const agent = await server.principal('AGENT')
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
        ...(target === 'agent' && { target: { agent: { agentId: agent.id, message: 'work' } } }),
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
      const isRunning = ({ state }) => state === 'RUNNING'
      const job = pick(
        jobs.filter(({ model }) => model.fires.some(isRunning)),
        index,
      )
      if (!job) return
      const position = job.model.fires.findIndex(isRunning)
      const { id } = (await server.fires(job.id, 'id'))[position]
      await agent.mutate('recordRunResult', { claimToken: claimTokens.get(id), status })
      job.model.report(job.model.fires[position], status)
    },
  }

  async function compare({ id, model }) {
    const { fires, nextFireAt, ...job } = await server.job(id, VIEW)
    const seen = fires.nodes.reverse().map(({ scheduledFor, manual, missedOccurrences, status, result }) => ({
      at: hourOf(scheduledFor),
      manual,
      missed: missedOccurrences,
      state: result ? `${result.status} ${result.reason ?? ''}`.trim() : status,
    }))
    expect({ ...job, nextFireAt: hourOf(nextFireAt), fires: seen }).toEqual({
      status: model.status,
      version: model.version,
      nextFireAt: model.nextFireAt,
      runCount: model.runCount,
      consecutiveFailures: model.failures,
      consecutiveSkips: model.skips,
      fires: model.fires.map((fire) => ({
        ...fire,
        state: fire.state.replace('HELD', 'PENDING'),
      })),
    })
  }

  return async (next) => {
    await actions[next.name](next, pick(jobs, next.index))
    await eventually(() => Promise.all(jobs.map(compare)))
  }
}

test.each([1, 2, 3])('random calls and clock moves agree with a model of the lifecycle (seed %i)', async (seed) => {
  const server = await startServer()
  const sequences = fc.tuple(
    fc.array(definitions, { minLength: 3, maxLength: 3 }),
    fc.array(steps, { minLength: 25, maxLength: 25 }),
  )
  const agree = fc.asyncProperty(sequences, async ([first, rest]) => {
    const take = await pairOn(server)
    for (const definition of first) await take({ name: 'create', definition })
    for (const next of rest) await take(next)
  })
  // A disagreement shows only once the wait for agreement has run out, which makes shrinking too slow.
  await fc.assert(agree, { seed, numRuns: 5, endOnFailure: true, unbiased: true, includeErrorInReport: true })
})
