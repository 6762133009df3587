import { type Endpoint, mutate } from '../rig/api.ts'
import { range } from '../rig/numbers.ts'

const BATCH = 25

/** An agent without the runtime: its workers claim a batch, and report on each fire in a request of its own. */
export default async function openPlainAgent({ concurrency, ...agent }: Endpoint & { concurrency: number }) {
  let working: Promise<unknown> | undefined

  async function worker(index: number) {
    for (;;) {
      const { claims } = await mutate<{ claims: { claimToken: string }[] }>(
        agent,
        'claimFires',
        { workerName: `worker-${index}`, startFingerprint: 'first', limit: BATCH },
        'claims { claimToken message payload previousResult { status } fire { id } }',
      )
      if (claims.length === 0) return
      await Promise.all(
        claims.map(({ claimToken }) => mutate(agent, 'recordRunResult', { claimToken, status: 'SUCCESS' })),
      )
    }
  }

  return {
    startWorker() {
      working = Promise.all(range(concurrency / BATCH).map(worker))
    },
    stopWorker: async () => void (await working),
  }
}
