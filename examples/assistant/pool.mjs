// A process of the worker pool. It answers the scheduled prompts of all users.
import { startAgent } from 'cronfire/client'

/** Ask your model here. `tenant` says whose memory and tools it may use. */
async function answer({ tenant, message }) {
  return `For ${tenant}: ${message}`
}

/** The summary becomes a message in the conversation that the job names in `replyTo`. */
export const startWorker = ({ url, token }) =>
  startAgent({ url, token, handler: async (run) => ({ status: 'SUCCESS', summary: await answer(run) }) })
