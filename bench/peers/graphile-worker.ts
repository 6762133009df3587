import { Logger, makeWorkerUtils, parseCronItems, run } from 'graphile-worker'
import type { Job } from '../rig/jobs.ts'
import { type Delivery, deliveryOf, type OpenPeer, post } from './peer.ts'

export const logger = new Logger(() => (level, message) => {
  if (level === 'error') console.error(message)
})

const onWholeMinute = (job: Job) => job.dueAt % 60_000 === 0

const open: OpenPeer = async ({ url, concurrency }) => {
  const utils = await makeWorkerUtils({ connectionString: url, logger })
  await utils.migrate()
  let cronJobs: Job[] = []
  let started = 0

  return {
    // Its cron is a list given at start, and knows no seconds. Any other time has to be a delayed job.
    async create(jobs) {
      cronJobs = jobs.filter(onWholeMinute)
      for (const job of jobs.filter((job) => !onWholeMinute(job))) {
        await utils.addJob('post', deliveryOf(job), { runAt: new Date(job.dueAt) })
      }
    },
    async begin() {
      await run({
        connectionString: url,
        logger,
        noHandleSignals: true,
        parsedCronItems: parseCronItems(
          cronJobs.map((job) => ({
            task: 'post',
            identifier: job.name,
            match: job.expression.replace(/^0 /, ''),
            payload: deliveryOf(job),
          })),
        ),
        taskList: {
          post(delivery) {
            started++
            return post(delivery as Delivery)
          },
        },
        preset: {
          worker: {
            concurrentJobs: concurrency,
            pollInterval: 50,
            localQueue: { size: Math.max(1000, concurrency) },
            completeJobBatchDelay: 10,
            failJobBatchDelay: 10,
          },
        },
      })
    },
    // It records a success by deleting the job.
    async recorded() {
      const sql = 'SELECT count(*)::int FROM graphile_worker._private_jobs'
      const { rows } = await utils.withPgClient((client) => client.query(sql))
      return started - rows[0].count
    },
  }
}
export default open
