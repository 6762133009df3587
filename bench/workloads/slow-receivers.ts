import { cronfire, peer } from '../rig/contenders.ts'
import { HERD, herdTrial } from '../rig/herd.ts'
import { options } from '../rig/options.ts'
import { ratioToBest, type Workload } from '../rig/workload.ts'

const herd = { jobs: HERD, variant: 'slow receivers', receiver: { ports: 100, delayMs: 100 } }

const ours = herdTrial(cronfire, herd)
const rivals = [
  peer('pg-boss', 2000),
  peer('bullmq-redis', 600),
  peer('bullmq-postgres', 200),
  peer('graphile-worker', 1000),
]
  .filter(({ wholeMinutes }) => !(options.tiny && wholeMinutes))
  .map((rival) => herdTrial(rival, herd))

export default {
  title: 'a herd to 100 receivers that each take 100 ms',
  trials: [ours, ...rivals, herdTrial(peer('posts', 1500), herd)],
  targets: [{ name: 'fires/s ÷ the best peer’s', value: ratioToBest('fires/s', ours, rivals), atLeast: 2 }],
} satisfies Workload
