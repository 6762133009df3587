// The nodes' config module. Each run of an action leaves a line in a file, which outlives the node.
import { appendFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

/** Long enough for many faults to strike while an action runs. */
const RUN_MS = 400

const action = (name, safeToRepeat) => ({
  name,
  safeToRepeat,
  async run(_, { deliveryId, fireId }) {
    appendFileSync(process.env.CHAOS_ACTION_LOG, `${JSON.stringify({ name, deliveryId, fireId })}\n`)
    await sleep(RUN_MS)
  },
})

export default [action('safe', true), action('unsafe', false)]
