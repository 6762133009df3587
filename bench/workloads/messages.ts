import assert from 'node:assert/strict'
import { countNodes, countSuccesses } from '../rig/api.ts'
import { size } from '../rig/options.ts'
import { dueTogether, scaling } from '../rig/scaling.ts'
import { untilCount } from '../rig/time.ts'

export default scaling(
  'from the due time until every message is stored',
  size(1000, 5),
  dueTogether('messages', async (count, server) => {
    // Asked once beforehand, so that compiling the query is no part of the time.
    assert.equal(await countSuccesses(server), 0)
    return {
      target: { message: { conversationId: 'team', text: 'Stand-up starts in five minutes.' } },
      finish: () => untilCount('successes were recorded', count, () => countSuccesses(server)),
      verify: async () => assert.equal(await countNodes(server, 'messages', 'conversationId: "team"'), count),
    }
  }),
)
