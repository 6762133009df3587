import type { Agent } from '../../src/client/index.ts'
import type { Endpoint } from '../rig/api.ts'

const built = new URL('../../dist/client/index.js', import.meta.url).href
const { startAgent }: typeof import('../../src/client/index.ts') = await import(built)

/** The client's agent runtime as shipped, with a handler that does nothing. */
export default async function openAgent(settings: Endpoint & { concurrency: number }) {
  let agent: Agent | undefined
  return {
    startWorker() {
      agent = startAgent({ ...settings, handler: () => ({ status: 'SUCCESS' }) })
    },
    stopWorker: () => agent?.stop({ graceSeconds: 0 }),
  }
}
