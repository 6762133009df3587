import { createPostgresBackend, Queue, setDefaultBackendFactory, Worker } from 'bullmq'
import { chunks, range } from '../../rig/numbers.ts'
import { MESSAGE, type OpenQueue } from '../peer.ts'

const QUEUE = 'work'

const open: OpenQueue = async ({ url, concurrency }) => {
  const onPostgres = url.startsWith('postgres')
  if (onPostgres) setDefaultBackendFactory(createPostgresBackend)
  const connection = onPostgres ? { connectionString: url, migrate: true } : { url }
  const queue = new Queue(QUEUE, { connection })
  await queue.waitUntilReady()
  let worker: Worker | undefined

  return {
    async enqueue(count) {
      const jobs = range(count).map(() => ({ name: QUEUE, data: { message: MESSAGE } }))
      for (const some of chunks(jobs, 1000)) await queue.addBulk(some)
    },
    async startWorker() {
      worker = new Worker(QUEUE, async () => {}, { connection, concurrency }).on('error', console.error)
    },
    stopWorker: async () => worker?.close(),
    completed: () => queue.getCompletedCount(),
  }
}
export default open
