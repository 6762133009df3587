import { useState } from 'react'
import { Link, useLocation } from 'wouter'
import { useAction, useIdempotencyKey } from '../api/action.ts'
import { useSteadyQuery } from '../api/live-query.ts'
import type { CronJobPatch, Definition_JobFragment as Definition } from '../generated/graphql.ts'
import { graphql, readFragment } from '../generated/index.ts'
import { DefinitionFragment } from '../job/definition.ts'
import { EnterToEdit, useOtherOwner } from '../tenants/owner.tsx'
import { useForm } from '../ui/form.ts'
import { Notice } from '../ui/notice.tsx'
import { Page } from '../ui/page.tsx'
import { Loaded, NotAllowed, NotFound } from '../ui/states.tsx'
import { draftOf } from './draft.ts'
import { patchOf } from './input.ts'
import { JobForm } from './job-form.tsx'

const FixQuery = graphql(`
  query FixJob($id: ID!) {
    cronJob(id: $id) { ...Owner_job current { availableActions ...Definition_job } }
  }
`)

const RunCopy = graphql(`
  mutation RunCopy($input: DuplicateCronJobInput!) {
    payload: duplicateCronJob(input: $input) { cronJob { id } userErrors { code field message } }
  }
`)

/** A job that has ended cannot be edited, so its settings are put right in a copy, which keeps its secrets. */
export function FixJobPage({ id }: { id: string }) {
  const result = useSteadyQuery({ query: FixQuery, variables: { id } })
  const owner = useOtherOwner(result.data?.cronJob)
  if (owner) return <EnterToEdit tenantKey={owner.key} />
  return (
    <Loaded result={result}>
      {({ cronJob }) => {
        if (!cronJob) return <NotFound what="job" />
        const { current } = cronJob
        if (!current.availableActions.includes('DUPLICATE')) return <NotAllowed>You may not copy this job.</NotAllowed>
        return <CopyEditor original={readFragment(DefinitionFragment, current)} />
      }}
    </Loaded>
  )
}

function CopyEditor({ original }: { original: Definition }) {
  const { id, name } = original
  const [, navigate] = useLocation()
  const copy = useAction(RunCopy)
  const idempotencyKey = useIdempotencyKey()
  const [opened] = useState(() => draftOf({ ...original, dedupeKey: null, maxRuns: null, expiresAt: null }))
  const form = useForm(opened, copy.problems)

  async function save(job: CronJobPatch) {
    const copied = await copy.run({ input: { id, patch: patchOf(opened, job), dueNow: true, idempotencyKey } })
    if (copied?.cronJob) navigate(`/jobs/${copied.cronJob.id}`, { replace: true })
  }

  const made = copy.failedWith('IDEMPOTENCY_CONFLICT') && (
    <Notice tone="warning" role="alert" title="Your earlier try made the copy, though its reply was lost">
      It lacks what you have changed since.{' '}
      <Link href="/" data-discards>
        Find it in the list
      </Link>
      .
    </Notice>
  )
  const backTo = `/jobs/${id}`
  return (
    <Page
      title="Fix a copy and run it"
      trail={[
        { href: '/', label: 'Jobs' },
        { href: backTo, label: name },
      ]}
    >
      <JobForm
        form={form}
        action={copy}
        submitLabel="Run the copy now"
        backTo={backTo}
        notice={made}
        onSave={save}
        unscheduled
      >
        <small>The copy runs once, at once. The original keeps its history.</small>
      </JobForm>
    </Page>
  )
}
