import { createPostgresBackend, Queue, setDefaultBackendFactory, Worker } from 'bullmq'
import pLimit from 'p-limit'
import { type Delivery, deliveryOf, type OpenPeer, post } from './peer.ts'

const QUEUE = 'hooks'

const open: OpenPeer = async ({ url, concurrency }) => {
  const onPostgres = url.startsWith('postgres')
  if (onPostgres) setDefaultBackendFactory(createPostgresBackend)
  const connection = onPostgres ? { connectionString: url, migrate: true } : { url }
  const queue = new Queue<Delivery>(QUEUE, { connection })
  await queue.waitUntilReady()

  return {
    async create(jobs) {
      await pLimit(100).map(jobs, (job) =>
        // Naming UTC would send its date arithmetic through Intl; the process runs in UTC already.
        queue.upsertJobScheduler(job.name, { pattern: job.expression }, { data: deliveryOf(job) }),
      )
    },
    async begin() {
      const worker = new Worker<Delivery>(QUEUE, (job) => post(job.data), { connection, concurrency })
      await worker.on('error', console.error).waitUntilReady()
    },
    recorded: () => queue.getCompletedCount(),
  }
}
export default open
