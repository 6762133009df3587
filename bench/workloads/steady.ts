import { type Contender, cronfire, peers } from '../rig/contenders.ts'
import { options, size } from '../rig/options.ts'
import { p99Under } from '../rig/steady-load.ts'
import { type Figures, ratioToBest, type Trial, type Workload } from '../rig/workload.ts'

const PROBE_SECONDS = size(6, 2)
const HOLD_SECONDS = size(120, 3)
const FIRST_LOAD = { ours: size(3000, 5), peer: size(1500, 5) }
const MAX_P99_MS = 1000
/** Probing ends when the loads that passed and failed are this close. */
const PRECISION = 1.15
/** A load that barely passes a probe does not last, so holding starts below it, and goes down by as much. */
const STEP_DOWN = 0.85
const MAX_HOLDS = 4

/** The most jobs that passed a short probe, found by bisection. */
async function probe(contender: Contender): Promise<number> {
  let [passed, failed] = [0, Infinity]
  let jobs = contender === cronfire ? FIRST_LOAD.ours : FIRST_LOAD.peer
  while (failed > Math.max(passed * PRECISION, passed + 1)) {
    if ((await p99Under(contender, jobs, PROBE_SECONDS)) < MAX_P99_MS) passed = jobs
    else failed = jobs
    if (options.tiny) return jobs
    if (failed === Infinity) jobs = Math.round(passed * 1.6)
    else jobs = Math.round(passed === 0 ? failed / 1.6 : Math.sqrt(passed * failed))
  }
  return passed
}

async function hold(contender: Contender, probedJobs: number): Promise<Figures> {
  for (let holds = 1; holds <= MAX_HOLDS; holds++) {
    const jobs = Math.ceil(probedJobs * STEP_DOWN ** holds)
    const p99 = await p99Under(contender, jobs, HOLD_SECONDS)
    if (p99 < MAX_P99_MS) return { 'jobs held': jobs, 'p99 ms': p99 }
  }
  return {}
}

// The cron of graphile-worker has no seconds, and BullMQ on PostgreSQL has a third of these two's rate.
const able = peers.filter(({ slow }) => !slow)

const steadyTrial = (contender: Contender): Trial => ({
  name: `${contender.system}, every second`,
  system: contender.system,
  once: true,
  async measure() {
    const jobs = await probe(contender)
    return { 'jobs in a probe': jobs, ...(await hold(contender, jobs)) }
  },
})

const ours = steadyTrial(cronfire)
const rivals = able.map(steadyTrial)

export default {
  title: `the most jobs that fire every second for ${HOLD_SECONDS} s, with none skipped and p99 under a second`,
  trials: [ours, ...rivals],
  targets: [{ name: 'jobs held ÷ the best peer’s', value: ratioToBest('jobs held', ours, rivals), atLeast: 2 }],
} satisfies Workload
