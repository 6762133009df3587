import type { Job } from '../rig/jobs.ts'
import { range } from '../rig/numbers.ts'
import { sleepUntil } from '../rig/time.ts'
import { type OpenPeer, post } from './peer.ts'

/** The limit: a timer and the requests, with nothing stored. */
const open: OpenPeer = async ({ concurrency }) => {
  let waiting: Job[] = []
  let sent = 0

  async function send(jobs: Job[]) {
    await sleepUntil(jobs[0]?.dueAt ?? 0)
    const queue = jobs.values()
    for (const _ of range(concurrency)) void drain(queue)
  }

  async function drain(queue: Iterable<Job>) {
    for (const job of queue) {
      await post(job)
      sent++
    }
  }

  return {
    async create(jobs) {
      waiting = jobs
    },
    async begin() {
      for (const dueAt of new Set(waiting.map((job) => job.dueAt)))
        void send(waiting.filter((job) => job.dueAt === dueAt))
    },
    recorded: async () => sent,
  }
}
export default open
