import assert from 'node:assert/strict'
import { countSuccesses, mutate } from '../rig/api.ts'
import { size } from '../rig/options.ts'
import { startReceiver } from '../rig/receiver.ts'
import { dueTogether, scaling } from '../rig/scaling.ts'
import { untilCount } from '../rig/time.ts'

const PLACES = 20

export default scaling(
  `taking a line of webhook fires through a pool of ${PLACES}`,
  size(1000, 10),
  dueTogether('fires in a pool', size(1000, 10), async (server, scope) => {
    const receiver = await startReceiver(scope)
    await mutate(server, 'savePool', { name: 'narrow', maxRunning: PLACES }, 'pool { id }')
    return {
      target: () => ({ webhook: { url: `${receiver.origin()}/pooled` } }),
      policy: { pool: 'narrow' },
      async finish(_, total) {
        await receiver.received(total)
        await untilCount('successes were recorded', total, () => countSuccesses(server))
      },
      verify: async (total) => assert.equal((await receiver.arrivals()).length, total),
    }
  }),
)
