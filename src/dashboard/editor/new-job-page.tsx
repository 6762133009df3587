import { useState } from 'react'
import { Link, useLocation } from 'wouter'
import { useAction, useIdempotencyKey } from '../api/action.ts'
import type { CronJobInput } from '../generated/graphql.ts'
import { CreateJob } from '../jobs/create-job.ts'
import { useViewer } from '../shell/viewer.ts'
import { Checkbox } from '../ui/fields.tsx'
import { useForm } from '../ui/form.ts'
import { Notice } from '../ui/notice.tsx'
import { Page } from '../ui/page.tsx'
import { NotAllowed } from '../ui/states.tsx'
import { BLANK } from './draft.ts'
import { JobForm } from './job-form.tsx'

export function NewJobPage() {
  const { mayCreate, allowedTargets } = useViewer()
  const [, navigate] = useLocation()
  const create = useAction(CreateJob)
  const key = useIdempotencyKey()
  const target = allowedTargets.includes(BLANK.target) ? BLANK.target : (allowedTargets[0] ?? BLANK.target)
  const form = useForm({ ...BLANK, target }, create.problems)
  const [paused, setPaused] = useState(false)
  const [existingId, setExistingId] = useState<string>()
  const [matches, setMatches] = useState(0)
  if (!mayCreate) return <NotAllowed>Viewers cannot create jobs.</NotAllowed>

  async function save(job: CronJobInput) {
    setExistingId(undefined)
    // A match uses the key up, though it makes nothing.
    const created = await create.run({ job: { ...job, enabled: !paused }, idempotencyKey: `${key} ${matches}` })
    if (!created?.cronJob) return
    if (!created.existed || !job.dedupeKey) return navigate(`/jobs/${created.cronJob.id}`, { replace: true })
    setExistingId(created.cronJob.id)
    setMatches(matches + 1)
  }

  const existing = existingId && (
    <Notice tone="warning" role="alert" title="No new job was made: one with this dedupe key and these settings exists">
      <Link href={`/jobs/${existingId}`} data-discards>
        Open that job
      </Link>
      , or change the dedupe key under Policy and limits to make another.
    </Notice>
  )
  const made = create.failedWith('IDEMPOTENCY_CONFLICT') && (
    <Notice tone="warning" role="alert" title="Your earlier try made the job, though its reply was lost">
      It lacks what you have changed since.{' '}
      <Link href="/" data-discards>
        Find it in the list
      </Link>{' '}
      and edit it there.
    </Notice>
  )

  return (
    <Page title="New job" trail={[{ href: '/', label: 'Jobs' }]}>
      <JobForm form={form} action={create} submitLabel="Create job" backTo="/" notice={existing || made} onSave={save}>
        <Checkbox label="Start paused" value={paused} onChange={setPaused} />
      </JobForm>
    </Page>
  )
}
