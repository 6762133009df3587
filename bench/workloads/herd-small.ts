import { HERD, plainHerd } from '../rig/herd.ts'
import { size } from '../rig/options.ts'
import { ratioToBest, type Workload } from '../rig/workload.ts'

const { ours, rivals, limit } = plainHerd(size(1000, HERD))

export default {
  title: 'a herd that is over before the code is warm',
  trials: [ours, ...rivals, limit],
  targets: [{ name: 'fires/s ÷ the best peer’s', value: ratioToBest('fires/s', ours, rivals), atLeast: 1.5 }],
} satisfies Workload
