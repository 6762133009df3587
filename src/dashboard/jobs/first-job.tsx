import { CalendarClock, Sparkles } from 'lucide-react'
import { useLocation } from 'wouter'
import { useAction, useIdempotencyKey } from '../api/action.ts'
import type { CronJobInput } from '../generated/graphql.ts'
import { useViewer } from '../shell/viewer.ts'
import { RefusalDialog } from '../ui/dialog.tsx'
import { Empty } from '../ui/states.tsx'
import { CreateJob } from './create-job.ts'

const sample = (everySeconds: number): CronJobInput => ({
  name: 'Hello, cronfire',
  schedule: { interval: { everySeconds } },
  target: { message: { conversationId: 'hello', text: 'Right on time.' } },
  maxRuns: 20,
})

export function FirstJob() {
  const { allowedTargets, tenant } = useViewer()
  const mayCreate = allowedTargets.includes('MESSAGE')
  const seconds = Math.max(5, tenant?.minIntervalSeconds ?? 0)
  const [, navigate] = useLocation()
  const create = useAction(CreateJob)
  const idempotencyKey = useIdempotencyKey()

  async function createSample() {
    const created = await create.run({ job: sample(seconds), idempotencyKey })
    if (created?.cronJob) navigate(`/jobs/${created.cronJob.id}`)
  }

  const button = (
    <button type="button" className="button" disabled={create.busy} onClick={createSample}>
      <Sparkles /> Start a sample job
    </button>
  )
  return (
    <div className="card first-job">
      <Empty icon={CalendarClock} title="No jobs yet" action={mayCreate && button}>
        A job {tenant ? 'posts a message' : 'calls a webhook, runs a command'} or wakes an agent on a schedule.{' '}
        {mayCreate
          ? `The sample posts a message every ${seconds} seconds, twenty times.`
          : 'Jobs appear here as soon as they are made.'}
      </Empty>
      <RefusalDialog action={create} />
    </div>
  )
}
