import { mainHerd } from '../rig/herd.ts'
import { ratioToBest, type Workload } from '../rig/workload.ts'

const { ours, rivals, limit } = mainHerd

export default {
  title: 'daily schedules, all due at one second',
  trials: [ours, ...rivals, limit],
  targets: [
    { name: 'stored/s ÷ the best peer’s', value: ratioToBest('stored/s', ours, rivals), atLeast: 2.5 },
    { name: 'fires/s ÷ the best peer’s', value: ratioToBest('fires/s', ours, rivals), atLeast: 3 },
    { name: 'p99 ÷ the best peer’s', value: ratioToBest('p99 ms', ours, rivals, Math.min), atMost: 0.5 },
    { name: 'CPU ÷ the best peer’s', value: ratioToBest('CPU µs/fire', ours, rivals, Math.min), atMost: 0.45 },
    { name: 'log bytes for a fire', value: (median) => median(ours, 'log bytes/fire'), atMost: 3000 },
  ],
} satisfies Workload
