import { accepted, RefusedError } from '../client/index.ts'
import type { Context } from './context.ts'
import { CreateJobsDocument, type CronJobInput, type UserErrorFragment } from './generated/graphql.ts'

const BATCH_JOBS = 1000
const BATCH_BYTES = 4 * 2 ** 20

/** What the server has against each job. Nothing is written. */
export async function checkJobs({ client, terminal }: Context, jobs: CronJobInput[]): Promise<UserErrorFragment[][]> {
  const errors: UserErrorFragment[][] = []
  for (const batch of batches(jobs)) {
    terminal.progress(`Checking… ${errors.length} of ${jobs.length}`)
    const result = await client.request(CreateJobsDocument, { input: { jobs: batch, dryRun: true } })
    const { userErrors } = result.createCronJobs
    const general = userErrors.filter(({ field }) => field?.[2] === undefined)
    if (general.length > 0) throw new RefusedError(general)
    errors.push(...batch.map((_, index) => userErrors.filter(({ field }) => field?.[2] === String(index))))
  }
  return errors
}

/** Returns the ids, in the jobs' order. */
export async function createJobs({ client, terminal }: Context, jobs: CronJobInput[]): Promise<string[]> {
  const ids: string[] = []
  for (const batch of batches(jobs)) {
    terminal.progress(`Creating… ${ids.length} of ${jobs.length}`)
    const result = await client.request(CreateJobsDocument, { input: { jobs: batch } })
    ids.push(...accepted(result.createCronJobs).cronJobs.map(({ id }) => id))
  }
  return ids
}

function* batches(jobs: CronJobInput[]): Generator<CronJobInput[]> {
  let batch: CronJobInput[] = []
  let bytes = 0
  for (const job of jobs) {
    const size = Buffer.byteLength(JSON.stringify(job))
    if (batch.length === BATCH_JOBS || (batch.length > 0 && bytes + size > BATCH_BYTES)) {
      yield batch
      batch = []
      bytes = 0
    }
    batch.push(job)
    bytes += size
  }
  if (batch.length > 0) yield batch
}
