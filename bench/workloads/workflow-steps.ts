import assert from 'node:assert/strict'
import { call, countNodes, mutate } from '../rig/api.ts'
import { range } from '../rig/numbers.ts'
import { size } from '../rig/options.ts'
import { startReceiver } from '../rig/receiver.ts'
import { dueTogether, scaling } from '../rig/scaling.ts'
import { untilCount } from '../rig/time.ts'

const STEPS = 5
const OPEN_RUN = '{ workflowRuns(filter: { status: [PENDING, RUNNING] }, first: 1) { nodes { id } } }'

export default scaling(
  `making the fires and taking every run through its ${STEPS} webhook steps`,
  size(1000, 10),
  dueTogether(
    'workflow steps',
    size(3000, 10),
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
        target: { workflow: { workflowId: workflow.id } },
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
