import assert from 'node:assert/strict'
import type openReceiver from '../processes/receiver.ts'
import type { Job } from './jobs.ts'
import { startProcess } from './process.ts'
import type { Scope } from './scope.ts'

export type ReceiverSettings = Parameters<typeof openReceiver>[0]

export async function startReceiver(scope: Scope, settings: ReceiverSettings = {}) {
  const { remote } = await startProcess<typeof openReceiver>(scope, 'processes/receiver.ts', settings)
  const origins = await remote.origins()
  return {
    origin: (index = 0) => String(origins[index % origins.length]),
    /** Those to the paths that start with `prefix`. */
    arrivals: (prefix = '') => remote.arrivals(prefix),
    count: (prefix: string) => remote.count(prefix),
    received: (total: number) => remote.received(total),

    /** How late each job's request came, in ms. Throws if one is missing, doubled or early. */
    async lateness(jobs: Job[]) {
      const arrivals = await remote.arrivals()
      const arrivedAt = new Map(arrivals.map(({ path, at }) => [path, at]))
      assert.equal(arrivals.length, jobs.length, `${arrivals.length} requests came for ${jobs.length} jobs`)
      return jobs.map((job) => {
        const at = arrivedAt.get(job.path)
        assert(at !== undefined, `${job.name} never arrived, and another came twice`)
        assert(at >= job.dueAt, `${job.name} came ${job.dueAt - at} ms early`)
        return at - job.dueAt
      })
    },
  }
}

export type Receiver = Awaited<ReturnType<typeof startReceiver>>
