import { makeWorkerUtils, type Runner, run } from 'graphile-worker'
import { chunks, range } from '../../rig/numbers.ts'
import { logger } from '../graphile-worker.ts'
import { MESSAGE, type OpenQueue } from '../peer.ts'

const open: OpenQueue = async ({ url, concurrency }) => {
  const utils = await makeWorkerUtils({ connectionString: url, logger })
  await utils.migrate()
  let enqueued = 0
  let runner: Runner | undefined

  return {
    async enqueue(count) {
      const jobs = range(count).map(() => ({ identifier: 'work', payload: { message: MESSAGE } }))
      for (const some of chunks(jobs, 1000)) await utils.addJobs(some)
      enqueued += count
    },
    async startWorker() {
      runner = await run({
        connectionString: url,
        logger,
        noHandleSignals: true,
        parsedCronItems: [],
        taskList: { work() {} },
        preset: {
          worker: {
            concurrentJobs: concurrency,
            pollInterval: 50,
            localQueue: { size: 1000 },
            completeJobBatchDelay: 0,
          },
        },
      })
    },
    stopWorker: async () => runner?.stop(),
    // It records a success by deleting the job.
    async completed() {
      const sql = 'SELECT count(*)::int FROM graphile_worker._private_jobs'
      return enqueued - (await utils.withPgClient((client) => client.query(sql))).rows[0].count
    },
  }
}
export default open
