import { mainHerd } from '../rig/herd.ts'
import { ratioToBest, type Workload } from '../rig/workload.ts'

const { ours } = mainHerd
// graphile-worker has no way to create a schedule: it is given a list when it starts.
const rivals = mainHerd.rivals.filter(({ system }) => system !== 'graphile-worker')

export default {
  title: 'creating the jobs of the herd',
  trials: [ours, ...rivals],
  targets: [{ name: 'created/s ÷ the best peer’s', value: ratioToBest('created/s', ours, rivals), atLeast: 1 }],
} satisfies Workload
