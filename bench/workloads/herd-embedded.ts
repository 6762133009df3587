import { setTimeout as sleep } from 'node:timers/promises'
import { call, type Endpoint } from '../rig/api.ts'
import { schedulerOf } from '../rig/contenders.ts'
import { serve } from '../rig/cronfire.ts'
import { type Bystander, HERD, herdTrial, mainHerd } from '../rig/herd.ts'
import { percentile } from '../rig/numbers.ts'
import { ratioToBest, type Workload } from '../rig/workload.ts'

/** Reads from the database ten times a second, from the herd's notice to its last outcome. */
const keepAsking =
  (server: Endpoint): Bystander =>
  () => {
    const waits: number[] = []
    let done = false
    async function ask() {
      do {
        const start = performance.now()
        await call(server, '{ cronJobs(first: 10) { nodes { id name status } } }')
        waits.push(performance.now() - start)
        await sleep(100)
      } while (!done)
    }
    const asking = Promise.allSettled([ask()])
    return async () => {
      done = true
      const [outcome] = await asking
      if (outcome.status === 'rejected') throw outcome.reason
      return { 'slowest answer ms': percentile(waits, 100) }
    }
  }

const ours = herdTrial(
  {
    system: 'cronfire',
    createMs: 0.8,
    async start(scope) {
      const server = await serve(scope, await scope.directory())
      return { ...(await schedulerOf(server)), bystander: keepAsking(server) }
    },
  },
  { jobs: HERD, variant: 'embedded' },
)

export default {
  title: 'the herd on the embedded database, while the API is in use',
  trials: [ours, ...mainHerd.rivals],
  targets: [
    { name: 'stored/s ÷ the best peer’s', value: ratioToBest('stored/s', ours, mainHerd.rivals), atLeast: 1.25 },
    { name: 'the API’s slowest answer, ms', value: (median) => median(ours, 'slowest answer ms'), atMost: 1000 },
  ],
} satisfies Workload
