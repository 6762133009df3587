import { cronfire, schedulerOf } from '../rig/contenders.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { HERD, herdTrial, mainHerd } from '../rig/herd.ts'
import { startSubscribers } from '../rig/subscribers.ts'
import { ratioToBest, type Workload } from '../rig/workload.ts'

const ours = herdTrial(
  {
    ...cronfire,
    async start(scope) {
      const server = await startCronfire(scope)
      const { received } = await startSubscribers(scope, server, {
        count: 1,
        field: 'fireStatusChanged',
        selection: 'cursor at from to resultStatus fire { id scheduledFor cronJob { id name } }',
        marker: '"to":"FINISHED"',
      })
      return {
        ...(await schedulerOf(server, server.postgres)),
        bystander: (dueAt) => async () => ({ 'last event ms': (await received(HERD)) - dueAt }),
      }
    },
  },
  { jobs: HERD, variant: 'subscribed' },
)

export default {
  title: 'the herd, with a subscriber to every change of every fire',
  trials: [ours, ...mainHerd.rivals],
  targets: [{ name: 'fires/s ÷ the best peer’s', value: ratioToBest('fires/s', ours, mainHerd.rivals), atLeast: 1 }],
} satisfies Workload
