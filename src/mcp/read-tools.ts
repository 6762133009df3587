import { z } from 'zod'
import { accepted, type Client, CronfireError, type CronJobFragment } from '../client/index.ts'
import { except, fireStatus, id, int, jobStatus, page, resultStatus, schedule, time } from './inputs.ts'
import * as outputs from './outputs.ts'
import { defineTool } from './tool.ts'

const annotations = { readOnlyHint: true }

export async function findJob(client: Client, id: string) {
  const job = await client.cronJob({ id })
  if (!job) throw new CronfireError('NOT_FOUND', `You can see no job with the id ${id}. Use list_jobs to find it.`)
  return job
}

/** A list costs the model's context, so it leaves the details to get_job. */
function brief({
  id,
  version,
  name,
  status,
  enabled,
  labels,
  schedule,
  target,
  nextFireAt,
  lastFire,
}: CronJobFragment) {
  const described = { schedule: schedule.description, target: target.description }
  return { id, version, name, status, enabled, labels, ...described, nextFireAt, lastFire }
}

export const readTools = [
  defineTool({
    name: 'get_job',
    description:
      'Read one job: its definition, version, next fire, last 20 fires, and a diagnosis that says what is wrong, if ' +
      'anything. If current.id differs from id, an update has replaced this job: use current.id from then on.',
    annotations,
    input: { id },
    output: { cronJob: outputs.job, fires: z.array(outputs.fire) },
    async run(client, { id }) {
      const cronJob = await findJob(client, id)
      const { nodes } = await client.fires({ filter: { cronJobId: id }, first: 20 })
      return { cronJob, fires: nodes }
    },
  }),
  defineTool({
    name: 'list_jobs',
    description:
      'List the jobs that you can see, newest first. Look here before you create a job that may exist already. ' +
      'ACTIVE says only that a job is scheduled; lastFire.result says how its last run went.',
    annotations,
    input: {
      status: z.array(jobStatus).optional(),
      labels: z.array(z.string()).optional(),
      search: z.string().optional().describe('A part of the name'),
      failing: z.boolean().optional(),
      ...page,
    },
    output: { cronJobs: z.array(outputs.jobInBrief), pageInfo: outputs.pageInfo, totalCount: z.int() },
    async run(client, { first, after, ...filter }) {
      const { nodes, pageInfo, totalCount } = await client.cronJobs({ filter, first, after })
      return { cronJobs: nodes.map(brief), pageInfo, totalCount }
    },
  }),
  defineTool({
    name: 'list_fires',
    description:
      'List fires (runs), newest first, of one job and its earlier versions or of all your jobs. Only a ' +
      'result.status of SUCCESS means that the work succeeded. DELIVERED means that it reached the target, ' +
      'HANDED_OFF that a workflow accepted it, and UNKNOWN that nobody reported: none of them means succeeded.',
    annotations,
    input: {
      cronJobId: id.optional(),
      status: z.array(fireStatus).optional(),
      resultStatus: z.array(resultStatus).optional(),
      since: time.optional(),
      until: time.optional(),
      ...page,
    },
    output: { fires: z.array(outputs.fire), pageInfo: outputs.pageInfo },
    async run(client, { first, after, ...filter }) {
      // Without this, a wrong id would read as "it never ran".
      if (filter.cronJobId) await findJob(client, filter.cronJobId)
      const { nodes, pageInfo } = await client.fires({ filter, first, after })
      return { fires: nodes, pageInfo }
    },
  }),
  defineTool({
    name: 'preview_schedule',
    description:
      'Describe a schedule in words and list its next occurrences, in UTC. Saves nothing. Use it to check a cron ' +
      'expression or a rule, and its time zone, before you create a job. blockedOccurrences says what except leaves out or moves.',
    annotations,
    input: { schedule, except, from: time.optional(), count: int.optional() },
    output: {
      description: z.string(),
      occurrences: outputs.occurrences,
      blockedOccurrences: z.array(
        z.looseObject({ at: z.string(), movedTo: z.string().nullable(), reason: z.string() }),
      ),
    },
    run: async (client, input) => accepted(await client.previewSchedule(input)),
  }),
]
