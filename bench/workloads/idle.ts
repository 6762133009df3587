import { type Contender, cronfire, peers } from '../rig/contenders.ts'
import { withDueTime } from '../rig/due.ts'
import { dailyJob, type Job } from '../rig/jobs.ts'
import { percentile } from '../rig/numbers.ts'
import { size } from '../rig/options.ts'
import { startReceiver } from '../rig/receiver.ts'
import { secondFrom, sleepUntil, untilCount } from '../rig/time.ts'
import { extreme, type Trial, type Workload } from '../rig/workload.ts'

const OCCURRENCES = size(30, 2)

const secondsFrom = (time: number, count: number): number[] =>
  count === 0 ? [] : [secondFrom(time), ...secondsFrom(secondFrom(time) + 1, count - 1)]

const idleTrial = (contender: Contender): Trial => ({
  name: `${contender.system}, idle`,
  system: contender.system,
  once: true,
  ...withDueTime({ jobs: OCCURRENCES, createMs: 10 }, async (scope, createDue) => {
    const receiver = await startReceiver(scope)
    const scheduler = await contender.start(scope)
    let jobs: Job[] = []
    await createDue((first) => {
      jobs = secondsFrom(first, OCCURRENCES).map((dueAt, index) => dailyJob(index, dueAt, receiver.origin()))
      return scheduler.create(jobs)
    })
    await scheduler.begin()
    await scope.time('fire', () => sleepUntil(Math.max(...jobs.map(({ dueAt }) => dueAt)) + 200))
    await receiver.received(OCCURRENCES)
    await untilCount('successes were recorded', OCCURRENCES, scheduler.recorded)
    const lateness = await receiver.lateness(jobs)
    return { 'p50 ms': percentile(lateness, 50), 'p99 ms': percentile(lateness, 99) }
  }),
})

const ours = idleTrial(cronfire)
const rivals = peers.map(idleTrial)

export default {
  title: `lateness of ${OCCURRENCES} occurrences, one at a time`,
  trials: [ours, ...rivals],
  targets: [
    {
      name: 'p50 behind the best peer’s, ms',
      value: (median) => median(ours, 'p50 ms') - extreme(median, rivals, 'p50 ms', Math.min),
      atMost: 2,
    },
  ],
} satisfies Workload
