import assert from 'node:assert/strict'
import { call, countNodes, countSuccesses, mutate } from '../rig/api.ts'
import { range } from '../rig/numbers.ts'
import { size } from '../rig/options.ts'
import { startReceiver } from '../rig/receiver.ts'
import { dueTogether, scaling } from '../rig/scaling.ts'
import { untilCount } from '../rig/time.ts'
import { ratio, type Trial, type Workload } from '../rig/workload.ts'

const STEPS = 5
const OPEN_RUN = '{ workflowRuns(filter: { status: [PENDING, RUNNING] }, first: 1) { nodes { id } } }'

const COUNT = size(1000, 10)
const WARM_UP = size(3000, 10)

const runs = scaling(
  `making the fires and taking every run through its ${STEPS} webhook steps`,
  COUNT,
  dueTogether(
    'workflow steps',
    WARM_UP,
    async (server, scope) => {
      const receiver = await startReceiver(scope)
      const steps = range(STEPS).map((step) => ({
        name: `step${step}`,
        target: { webhook: { url: `${receiver.origin()}/steps/${step}` } },
      }))
      type Saved = { workflow: { id: string } }
      const { workflow } = await mutate<Saved>(server, 'saveWorkflow', { name: 'report', steps }, 'workflow { id }')
      const allEnded = async () => 1 - (await call<{ nodes: unknown[] }>(server, OPEN_RUN)).nodes.length
      return {
        target: () => ({ workflow: { workflowId: workflow.id } }),
        async finish(_, total) {
          await receiver.received(total)
          await untilCount('looks found every run ended', 1, allEnded)
        },
        async verify(total) {
          assert.equal(await countNodes(server, 'workflowRuns', 'filter: { status: [SUCCEEDED] }'), total / STEPS)
          assert.equal((await receiver.arrivals()).length, total)
        },
      }
    },
    STEPS,
  ),
)

const plain = dueTogether('plain fires', WARM_UP, async (server, scope) => {
  const receiver = await startReceiver(scope)
  return {
    target: (index) => ({ webhook: { url: `${receiver.origin()}/steps/${index % STEPS}` } }),
    async finish(_, total) {
      await receiver.received(total)
      await untilCount('successes were recorded', total, () => countSuccesses(server))
    },
    verify: async (total) => assert.equal((await receiver.arrivals()).length, total),
  }
})(10 * COUNT)

export default {
  ...runs,
  trials: [...runs.trials, plain],
  targets: [
    ...runs.targets,
    {
      name: 'steps ÷ plain fires, per second',
      value: ratio('per second', runs.trials.at(-1) as Trial, plain),
      atLeast: 0.5,
    },
  ],
} satisfies Workload
