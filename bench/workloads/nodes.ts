import assert from 'node:assert/strict'
import { request } from 'undici'
import { countSuccesses, createJobs, type Endpoint, jobInput } from '../rig/api.ts'
import { cronfire } from '../rig/contenders.ts'
import { serve, startCronfire } from '../rig/cronfire.ts'
import { withDueTime } from '../rig/due.ts'
import { dailyJob } from '../rig/jobs.ts'
import { format, percentile, range } from '../rig/numbers.ts'
import { size } from '../rig/options.ts'
import { startReceiver } from '../rig/receiver.ts'
import { sleepUntil, untilCount } from '../rig/time.ts'
import { cpuSeconds } from '../rig/usage.ts'
import { ratio, type Trial, type Workload } from '../rig/workload.ts'

const JOBS = size(10_000, 40)

/** By the node's own metrics. */
async function successesOf({ url, token }: Endpoint) {
  const { body } = await request(`${url}/metrics`, { headers: { authorization: `Bearer ${token}` } })
  const lines = (await body.text()).matchAll(/^cronfire_fires_total\{.*status="SUCCESS".* (\d+)$/gm)
  return [...lines].reduce((sum, [, count]) => sum + Number(count), 0)
}

/** All jobs call one URL. A node sends 64 at once to a URL, so that limit binds, and not the cores that nodes share here. */
const nodesTrial = (count: number): Trial => ({
  name: `cronfire, ${count} ${count === 1 ? 'node' : 'nodes'}`,
  system: 'cronfire',
  ...withDueTime({ ...cronfire, jobs: JOBS }, async (scope, createDue) => {
    const receiver = await startReceiver(scope, { delayMs: 100 })
    const first = await startCronfire(scope)
    const others = await Promise.all(range(count - 1).map(() => serve(scope, first.directory, first.postgres)))
    const nodes = [first, ...others]
    const { dueAt } = await createDue((dueAt) => {
      const job = (index: number) => jobInput({ ...dailyJob(index, dueAt, receiver.origin()), path: '/hook' })
      return createJobs(first, range(JOBS).map(job))
    })

    await sleepUntil(dueAt)
    const used = () => [first.postgres, ...nodes].reduce((sum, { pid }) => sum + cpuSeconds(pid), 0)
    const before = used()
    await receiver.received(JOBS)
    const ms = (await untilCount('successes were recorded', JOBS, () => countSuccesses(first))) - dueAt
    const cores = ((used() - before) * 1000) / ms

    const ids = (await receiver.arrivals()).map(({ id }) => id)
    assert.deepEqual([ids.length, new Set(ids).size], [JOBS, JOBS], 'A request was missing or doubled')
    const shares = await Promise.all(nodes.map(successesOf))
    assert.equal(
      shares.reduce((sum, share) => sum + share),
      JOBS,
      'The nodes’ metrics do not add up',
    )
    return {
      'stored/s': (JOBS * 1000) / ms,
      'least share %': (100 * percentile(shares, 1)) / JOBS,
      'most share %': (100 * percentile(shares, 100)) / JOBS,
      'cores busy': cores,
    }
  }),
})

const one = nodesTrial(1)
const more = [2, 4].map((count) => ({ count, trial: nodesTrial(count) }))

export default {
  title: `a herd of ${format(JOBS)} to one URL that takes 100 ms, from several nodes on one PostgreSQL`,
  trials: [one, ...more.map(({ trial }) => trial)],
  targets: more.map(({ count, trial }) => ({
    name: `${count} nodes ÷ one`,
    value: ratio('stored/s', trial, one),
    atLeast: 0.8 * count,
  })),
} satisfies Workload
