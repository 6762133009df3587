import pLimit from 'p-limit'
import { PgBoss } from 'pg-boss'
import { roundUp, sleepUntil } from '../rig/time.ts'
import { type Delivery, deliveryOf, type OpenPeer, post } from './peer.ts'

const QUEUE = 'hooks'
const BATCH = 250

const open: OpenPeer = async ({ url, concurrency }) => {
  const boss = new PgBoss({ connectionString: url, schedule: false, useListenNotify: true }).on('error', console.error)
  await boss.start()
  await boss.createQueue(QUEUE, { notify: true })

  return {
    async create(jobs) {
      await pLimit(10).map(jobs, (job) =>
        boss.schedule(QUEUE, job.expression, deliveryOf(job), { key: job.name, tz: job.timezone, precision: 'second' }),
      )
    },
    async begin() {
      await boss.work<Delivery>(
        QUEUE,
        {
          batchSize: BATCH,
          localConcurrency: concurrency / BATCH,
          burstWhenBatchFull: true,
          pollingIntervalSeconds: 0.5,
          notifyPollingIntervalSeconds: 0.5,
        },
        async (batch) => void (await Promise.all(batch.map((job) => post(job.data)))),
      )
      // An instance reads the schedules as it starts, and ticks each second from that moment.
      const scheduler = new PgBoss({ connectionString: url, supervise: false, migrate: false })
      await sleepUntil(roundUp(Date.now(), 1000))
      await scheduler.on('error', console.error).start()
    },
    async recorded() {
      const sql = `SELECT count(*)::int FROM pgboss.job WHERE name = $1 AND state = 'completed'`
      return (await boss.getDb().executeSql(sql, [QUEUE])).rows[0].count
    },
  }
}
export default open
