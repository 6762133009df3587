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
  `from the due time until every run of ${STEPS} webhook steps has ended`,
  size(1000, 10),
  dueTogether(
    'workflow steps',
    async (count, server, scope) => {
      const receiver = await startReceiver(scope)
      const steps = range(STEPS).map((step) => ({
        name: `step${step}`,
        target: { webhook: { url: `${receiver.origin()}/steps/${step}` } },
      }))
      type Saved = { workflow: { id: string } }
      const { workflow } = await mutate<Saved>(server, 'saveWorkflow', { name: 'report', steps }, 'workflow { id }')
      const allEnded = async () => 1 - (await call<{ nodes: unknown[] }>(server, OPEN_RUN)).nodes.length
      // Asked once beforehand, so that compiling the query is no part of the time.
      await allEnded()
      return {
        target: { workflow: { workflowId: workflow.id } },
        async finish() {
          await receiver.received(count)
          await untilCount('looks found every run ended', 1, allEnded)
        },
        async verify() {
          assert.equal(await countNodes(server, 'workflowRuns', 'filter: { status: [SUCCEEDED] }'), count / STEPS)
          assert.equal((await receiver.arrivals()).length, count)
        },
      }
    },
    STEPS,
  ),
)
