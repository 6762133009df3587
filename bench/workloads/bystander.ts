import assert from 'node:assert/strict'
import { shiftClock } from '../../test/support/clock.ts'
import { runSql } from '../../test/support/postgres.ts'
import { countSuccesses, createJobs, type Endpoint, jobInput, listNodes } from '../rig/api.ts'
import { cronfire } from '../rig/contenders.ts'
import { serve, startCronfire } from '../rig/cronfire.ts'
import { withDueTime } from '../rig/due.ts'
import { dailyJob } from '../rig/jobs.ts'
import { format, range } from '../rig/numbers.ts'
import { size } from '../rig/options.ts'
import { type Receiver, startReceiver } from '../rig/receiver.ts'
import { roundUp, sleepUntil, untilCount } from '../rig/time.ts'
import type { Trial, Workload } from '../rig/workload.ts'

const HERD = size(100_000, 50)
const BEHIND = size(1000, 2)
const CATCH_UP_SECONDS = size(90, 3)
const DAY = 86_400_000
/** An occurrence that has not arrived this long after the watch counts as lost. */
const PATIENCE_MS = 3000

const cron = (expression: string) => ({ cron: { expression, timezone: 'UTC' } })

async function createBystander(server: Endpoint, receiver: Receiver) {
  const target = { webhook: { url: `${receiver.origin()}/bystander` } }
  const [id] = await createJobs(server, [{ name: 'bystander', schedule: cron('* * * * * *'), target }])
  return String(id)
}

const firesOf = (server: Endpoint, jobId: string, filter = '') =>
  listNodes<{ id: string; scheduledFor: string }>(
    server,
    'fires',
    `filter: { cronJobId: "${jobId}" ${filter} }`,
    'id scheduledFor',
  )

/** What became of the job's occurrences from `from` until now, on a server whose clock is `aheadMs` ahead. */
async function judge(server: Endpoint, receiver: Receiver, jobId: string, from: number, aheadMs = 0) {
  const first = roundUp(from, 1000)
  const occurrences = range(Math.ceil((Date.now() - first) / 1000)).map((second) => first + second * 1000)
  await sleepUntil(Date.now() + PATIENCE_MS)
  const arrivedAt = new Map((await receiver.arrivals('/bystander')).map(({ id, at }) => [id, at]))
  const fireAt = new Map(
    (await firesOf(server, jobId)).map(({ id, scheduledFor }) => [Date.parse(scheduledFor) - aheadMs, id]),
  )
  const lateness = occurrences.flatMap((time) => {
    const at = arrivedAt.get(fireAt.get(time))
    return at === undefined ? [] : at - time
  })
  assert(
    lateness.every((ms) => ms >= 0),
    'An occurrence came early',
  )
  return {
    occurrences: occurrences.length,
    lost: occurrences.length - lateness.length,
    ...(lateness.length > 0 && { 'worst lateness ms': Math.max(...lateness) }),
  }
}

const besideHerd: Trial = {
  name: `cronfire, beside a herd of ${format(HERD)}`,
  system: 'cronfire',
  once: true,
  ...withDueTime({ ...cronfire, jobs: HERD }, async (scope, createDue) => {
    const receiver = await startReceiver(scope)
    const server = await startCronfire(scope)
    const { dueAt } = await createDue((dueAt) =>
      createJobs(
        server,
        range(HERD).map((index) => jobInput(dailyJob(index, dueAt, receiver.origin()))),
      ),
    )
    const jobId = await createBystander(server, receiver)
    const from = Date.now()
    await sleepUntil(dueAt)
    const ofHerd = async () =>
      (await countSuccesses(server)) - (await firesOf(server, jobId, 'resultStatus: [SUCCESS]')).length
    const storedAt = await untilCount('successes of the herd were recorded', HERD, ofHerd, 250)
    return { ...(await judge(server, receiver, jobId, from)), 'other fires/s': (HERD * 1000) / (storedAt - dueAt) }
  }),
}

const besideCatchUp: Trial = {
  name: `cronfire, beside ${format(BEHIND)} jobs a day behind`,
  system: 'cronfire',
  once: true,
  async measure(scope) {
    const receiver = await startReceiver(scope)
    const { postgres, directory, ...before } = await startCronfire(scope)
    const behind = (index: number) => ({
      name: `job-${index}`,
      schedule: cron('* * * * *'),
      target: { webhook: { url: `${receiver.origin()}/hooks/${index}` } },
      policy: { missed: 'FIRE_ALL' },
    })
    await createJobs(before, range(BEHIND).map(behind))
    const jobId = await createBystander(before, receiver)
    await before.stop()
    const earlier = await receiver.count('/hooks/')
    await shiftClock({ query: (text) => runSql(postgres.url, text) }, DAY)

    const server = await serve(scope, directory, postgres)
    const from = Date.now()
    await scope.time('catch up', () => sleepUntil(from + CATCH_UP_SECONDS * 1000))
    const caughtUp = (await receiver.count('/hooks/')) - earlier
    assert(caughtUp > 0, 'Nothing was caught up')
    return { ...(await judge(server, receiver, jobId, from, DAY)), 'other fires/s': caughtUp / CATCH_UP_SECONDS }
  },
}

const cases = Object.entries({ herd: besideHerd, 'catch-up': besideCatchUp })

export default {
  title: 'a job that fires every second, to the host that a backlog goes to',
  trials: [besideHerd, besideCatchUp],
  targets: cases.flatMap(([name, trial]): Workload['targets'] => [
    { name: `${name}: occurrences lost`, value: (median) => median(trial, 'lost'), atMost: 0 },
    { name: `${name}: worst lateness, ms`, value: (median) => median(trial, 'worst lateness ms'), atMost: 1000 },
  ]),
} satisfies Workload
