import assert from 'node:assert/strict'
import { countNodes, createAgent, type Endpoint, mutate } from '../rig/api.ts'
import { range } from '../rig/numbers.ts'
import { size } from '../rig/options.ts'
import { dueTogether, scaling } from '../rig/scaling.ts'

const WORKERS = 4
const BATCH = 25

/** Each worker claims a batch, and reports on each fire in a request of its own. */
async function work(agent: Endpoint, count: number) {
  let unclaimed = count
  async function worker(index: number) {
    while (unclaimed > 0) {
      // Nobody asks for more than is left, or the last long polls would wait for nothing.
      const limit = Math.min(BATCH, unclaimed)
      unclaimed -= limit
      const { claims } = await mutate<{ claims: { claimToken: string }[] }>(
        agent,
        'claimFires',
        { workerName: `worker-${index}`, startFingerprint: 'first', limit, waitSeconds: 20 },
        'claims { claimToken message payload previousResult { status } fire { id } }',
      )
      assert(claims.length > 0, 'A fire never reached the agent')
      unclaimed += limit - claims.length
      await Promise.all(
        claims.map(({ claimToken }) =>
          mutate(agent, 'recordRunResult', { claimToken, status: 'SUCCESS', summary: 'Done' }),
        ),
      )
    }
  }
  await Promise.all(range(WORKERS).map(worker))
}

export default scaling(
  'making the fires, until an agent has claimed and reported every one',
  size(300, 5),
  dueTogether('agent runs', size(1000, 5), async (server) => {
    const agent = await createAgent(server)
    return {
      target: { agent: { agentId: agent.id, message: 'Summarise yesterday’s orders.' } },
      finish: (count) => work(agent, count),
      verify: async (total) =>
        assert.equal(await countNodes(server, 'fires', 'filter: { resultStatus: [SUCCESS] }'), total),
    }
  }),
)
