import assert from 'node:assert/strict'
import { countNodes, countSuccesses } from '../rig/api.ts'
import { size } from '../rig/options.ts'
import { dueTogether, scaling } from '../rig/scaling.ts'
import { untilCount } from '../rig/time.ts'

export default scaling(
  'making the fires and storing every message',
  size(1000, 5),
  dueTogether('messages', size(3000, 5), async (server) => ({
    target: () => ({ message: { conversationId: 'team', text: 'Stand-up starts in five minutes.' } }),
    finish: (_, total) => untilCount('successes were recorded', total, () => countSuccesses(server)),
    verify: async (total) => assert.equal(await countNodes(server, 'messages', 'conversationId: "team"'), total),
  })),
)
