import assert from 'node:assert/strict'
import { call, confirmed, countSuccesses, type Endpoint, type JobVersion, jobInput, mutate } from '../rig/api.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { restingJobs } from '../rig/jobs.ts'
import { format } from '../rig/numbers.ts'
import { size } from '../rig/options.ts'
import { startReceiver } from '../rig/receiver.ts'
import { scaling } from '../rig/scaling.ts'
import { untilCount } from '../rig/time.ts'
import type { Figures, Trial } from '../rig/workload.ts'

const change = async (server: Endpoint, field: string, input: object) =>
  (await mutate<{ cronJob: JobVersion }>(server, field, input, 'cronJob { id version }')).cronJob

/** What happens to each job after it is created. Each step returns the job as it then is. */
const LIFE: Record<string, (server: Endpoint, job: JobVersion) => Promise<JobVersion>> = {
  'pause ms': (server, { id }) => change(server, 'setCronJobEnabled', { id, enabled: false }),
  'resume ms': (server, { id }) => change(server, 'setCronJobEnabled', { id, enabled: true }),
  'update ms': (server, { id, version }) =>
    change(server, 'updateCronJob', { id, expectedVersion: version, patch: { labels: ['updated'] } }),
  'run now ms': (server, job) => confirmed(server, 'runCronJobNow', job).then(() => job),
  'cancel ms': (server, job) => confirmed(server, 'cancelCronJob', job).then(() => job),
}

const WARM_UP = size(200, 1)

const trial = (count: number): Trial => ({
  name: `cronfire, ${format(count)} of each mutation`,
  system: 'cronfire',
  async measure(scope) {
    const receiver = await startReceiver(scope)
    const server = await startCronfire(scope)
    const figures: Figures = {}

    async function oneByOne<T>(figure: string, items: T[], step: (item: T) => Promise<JobVersion>) {
      const jobs: JobVersion[] = []
      const ms = await scope.time(figure, async () => {
        for (const item of items) jobs.push(await step(item))
      })
      figures[figure] = ms / items.length
      return jobs
    }

    let total = 0
    for (const round of [WARM_UP, count]) {
      total += round
      const inputs = restingJobs(round, receiver.origin()).map(jobInput)
      let jobs = await oneByOne('create ms', inputs, (job) => change(server, 'createCronJob', { job }))
      for (const [figure, step] of Object.entries(LIFE)) {
        // A cancel would skip a manual fire that is still pending.
        if (figure === 'cancel ms') await untilCount('manual fires succeeded', total, () => countSuccesses(server))
        jobs = await oneByOne(figure, jobs, (job) => step(server, job))
      }
    }
    const cancelled = await call(server, '{ cronJobs(filter: { status: [CANCELLED] }) { totalCount } }')
    assert.deepEqual(cancelled, { totalCount: total })
    return figures
  },
})

export default scaling('one request at a time; run now and cancel include their approval', size(50, 2), trial, [
  'create ms',
  ...Object.keys(LIFE),
])
