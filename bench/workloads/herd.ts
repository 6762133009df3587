import { mainHerd } from '../rig/herd.ts'
import { ratioToBest, type Workload } from '../rig/workload.ts'

const { ours, rivals, limit } = mainHerd

export default {
  title: 'daily schedules, all due at one second',
  trials: [ours, ...rivals, limit],
  targets: [
    { name: 'fires/s ÷ the best peer’s', value: ratioToBest('fires/s', ours, rivals), atLeast: 2 },
    { name: 'p99 ÷ the best peer’s', value: ratioToBest('p99 ms', ours, rivals, Math.min), atMost: 0.5 },
  ],
} satisfies Workload
