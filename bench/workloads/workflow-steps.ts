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
const GRAPH_RUNS = size(100, 2)

/** The numbers of the steps that step `n` of a graph comes after. */
type Shape = (n: number, steps: number) => number[]

const long: Shape = (n) => (n === 0 ? [] : [n - 1])
const wide: Shape = (n, steps) => (n === 0 ? [] : n === steps - 1 ? range(n).slice(1) : [0])

const webhookRuns = (items: string, warmUp: number, count: number, shape: Shape) =>
  dueTogether(
    items,
    warmUp,
    async (server, scope) => {
      const receiver = await startReceiver(scope)
      const steps = range(count).map((step) => ({
        name: `step${step}`,
        after: shape(step, count).map((earlier) => `step${earlier}`),
        target: { webhook: { url: `${receiver.origin()}/steps/${step % STEPS}` } },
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
          assert.equal(await countNodes(server, 'workflowRuns', 'filter: { status: [SUCCEEDED] }'), total / count)
          assert.equal((await receiver.arrivals()).length, total)
        },
      }
    },
    count,
  )

const runs = scaling(
  'making the fires and taking every run through its webhook steps',
  COUNT,
  webhookRuns('workflow steps', WARM_UP, STEPS, long),
)

/** The same number of runs, of 10 steps and of 100. */
const graphs = Object.entries({ long, wide }).map(([name, shape]) => {
  const trial = (steps: number) =>
    webhookRuns(`steps of ${name} graphs of ${steps}`, size(WARM_UP, steps), steps, shape)(GRAPH_RUNS * steps)
  const { trials, targets } = scaling(name, 10, trial)
  return { trials, targets: targets.map((target) => ({ ...target, name: `${name} graphs: ${target.name}` })) }
})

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
  trials: [...runs.trials, plain, ...graphs.flatMap(({ trials }) => trials)],
  targets: [
    ...runs.targets,
    ...graphs.flatMap(({ targets }) => targets),
    {
      name: 'steps ÷ plain fires, per second',
      value: ratio('per second', runs.trials.at(-1) as Trial, plain),
      atLeast: 0.5,
    },
  ],
} satisfies Workload
