import { useState } from 'react'
import { useLocation } from 'wouter'
import { useAction } from '../api/action.ts'
import type { CronJobInput } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { Checkbox } from '../ui/fields.tsx'
import { useForm } from '../ui/form.ts'
import { Page } from '../ui/page.tsx'
import { NotAllowed } from '../ui/states.tsx'
import { BLANK } from './draft.ts'
import { JobForm } from './job-form.tsx'

export const CreateJob = graphql(`
  mutation CreateJob($job: CronJobInput!) {
    payload: createCronJob(input: { job: $job }) { cronJob { id } userErrors { code field message } }
  }
`)

export function NewJobPage() {
  const { mayCreate, allowedTargets } = useViewer()
  const [, navigate] = useLocation()
  const create = useAction(CreateJob)
  const target = allowedTargets.includes(BLANK.target) ? BLANK.target : (allowedTargets[0] ?? BLANK.target)
  const form = useForm({ ...BLANK, target }, create.problems)
  const [paused, setPaused] = useState(false)
  if (!mayCreate) return <NotAllowed>Viewers cannot create jobs.</NotAllowed>

  async function save(job: CronJobInput) {
    const created = await create.run({ job: { ...job, enabled: !paused } })
    if (created?.cronJob) navigate(`/jobs/${created.cronJob.id}`, { replace: true })
  }

  return (
    <Page title="New job" trail={[{ href: '/', label: 'Jobs' }]}>
      <JobForm form={form} action={create} submitLabel="Create job" backTo="/" onSave={save}>
        <Checkbox label="Start paused" value={paused} onChange={setPaused} />
      </JobForm>
    </Page>
  )
}
