import { type Contender, cronfire, peers } from '../rig/contenders.ts'
import { dailyJob } from '../rig/jobs.ts'
import { percentile, range } from '../rig/numbers.ts'
import { size } from '../rig/options.ts'
import { startReceiver } from '../rig/receiver.ts'
import { roundUp, sleepUntil, untilCount } from '../rig/time.ts'
import { best, type Trial, type Workload } from '../rig/workload.ts'

const OCCURRENCES = size(30, 2)

/** Consecutive seconds, but for second 0, at which pg-boss waits for its slow pass. */
const secondsFrom = (first: number) =>
  range(OCCURRENCES + 1)
    .map((index) => first + index * 1000)
    .filter((time) => time % 60_000 !== 0)
    .slice(0, OCCURRENCES)

const idleTrial = (contender: Contender): Trial => ({
  name: `${contender.system}, idle`,
  system: contender.system,
  once: true,
  async measure(scope) {
    const receiver = await startReceiver(scope)
    const scheduler = await contender.start(scope)
    const times = secondsFrom(roundUp(Date.now() + size(3000, 5000), 1000))
    const jobs = times.map((dueAt, index) => dailyJob(index, dueAt, receiver.origin()))
    await scheduler.create(jobs)
    await scheduler.begin()
    await scope.time('fire', () => sleepUntil(Math.max(...times) + 200))
    await receiver.received(OCCURRENCES)
    await untilCount('successes were recorded', OCCURRENCES, scheduler.recorded)
    const lateness = await receiver.lateness(jobs)
    return { 'p50 ms': percentile(lateness, 50), 'p99 ms': percentile(lateness, 99) }
  },
})

const ours = idleTrial(cronfire)
const rivals = peers.map(idleTrial)

export default {
  title: `lateness of ${OCCURRENCES} occurrences, one at a time`,
  trials: [ours, ...rivals],
  targets: [
    {
      name: 'p50 behind the best peer’s, ms',
      value: (median) => median(ours, 'p50 ms') - best(median, rivals, 'p50 ms', Math.min),
      atMost: 2,
    },
  ],
} satisfies Workload
