import { createJobs, jobInput } from '../rig/api.ts'
import { cronfire, schedulerOf } from '../rig/contenders.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { HERD, herdTrial, withinAQuarter } from '../rig/herd.ts'
import type { Job } from '../rig/jobs.ts'

const body = '{"id": "{{ fire.id }}", "day": "{{ fire.date }}", "cursor": {{ previousResult.output.cursor }}}'

function templated(job: Job) {
  const input = jobInput(job)
  return { ...input, templates: true, target: { webhook: { ...input.target.webhook, body } } }
}

export default withinAQuarter(
  'the herd, each with a body of three references',
  herdTrial(
    {
      ...cronfire,
      async start(scope) {
        const server = await startCronfire(scope)
        return {
          ...(await schedulerOf(server, server.postgres)),
          async create(jobs) {
            await createJobs(server, jobs.map(templated))
          },
        }
      },
    },
    { jobs: HERD, variant: 'with references' },
  ),
)
