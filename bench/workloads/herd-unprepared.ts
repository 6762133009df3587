import { setSuspended } from '../rig/api.ts'
import { cronfire, schedulerOf } from '../rig/contenders.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { HERD, herdTrial, mainHerd } from '../rig/herd.ts'
import { sleepUntil } from '../rig/time.ts'
import { ratioToBest, type Workload } from '../rig/workload.ts'

const ours = herdTrial(
  {
    ...cronfire,
    async start(scope) {
      const server = await startCronfire(scope)
      await setSuspended(server, true)
      return {
        ...(await schedulerOf(server, server.postgres)),
        bystander(dueAt) {
          const resumed = sleepUntil(dueAt).then(() => setSuspended(server, false))
          return () => resumed.then(() => ({}))
        },
      }
    },
  },
  { jobs: HERD, variant: 'unprepared' },
)

export default {
  title: 'the herd, met only at its time, as after downtime',
  trials: [ours, ...mainHerd.rivals],
  targets: [{ name: 'stored/s ÷ the best peer’s', value: ratioToBest('stored/s', ours, mainHerd.rivals), atLeast: 2 }],
} satisfies Workload
