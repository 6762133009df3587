import { PgBoss } from 'pg-boss'
import { chunks, range } from '../../rig/numbers.ts'
import { MESSAGE, type OpenQueue } from '../peer.ts'

const QUEUE = 'work'
const WORKERS = 4

const open: OpenQueue = async ({ url, concurrency }) => {
  const boss = new PgBoss({ connectionString: url, schedule: false }).on('error', console.error)
  await boss.start()
  await boss.createQueue(QUEUE)
  const sql = (text: string, values: unknown[] = []) => boss.getDb().executeSql(text, values)

  return {
    async enqueue(count) {
      const jobs = range(count).map(() => ({ data: { message: MESSAGE } }))
      for (const some of chunks(jobs, 1000)) await boss.insert(QUEUE, some)
    },
    async startWorker() {
      const batches = { batchSize: concurrency / WORKERS, localConcurrency: WORKERS }
      await boss.work(QUEUE, { ...batches, burstWhenBatchFull: true, pollingIntervalSeconds: 0.5 }, async () => {})
    },
    stopWorker: () => boss.offWork(QUEUE),
    completed: async () =>
      (await sql(`SELECT count(*)::int FROM pgboss.job WHERE name = $1 AND state = 'completed'`, [QUEUE])).rows[0]
        .count,
  }
}
export default open
