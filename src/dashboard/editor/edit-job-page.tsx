import { useState } from 'react'
import { useLocation } from 'wouter'
import { useAction, useIdempotencyKey } from '../api/action.ts'
import * as changes from '../api/changes.ts'
import { useLiveQuery } from '../api/live-query.ts'
import type { CronJobPatch, Definition_JobFragment as Definition } from '../generated/graphql.ts'
import { graphql, readFragment } from '../generated/index.ts'
import { DefinitionFragment } from '../job/definition.ts'
import { Diff } from '../job/diff.tsx'
import { EnterToEdit, useOtherOwner } from '../tenants/owner.tsx'
import { useForm } from '../ui/form.ts'
import { Notice } from '../ui/notice.tsx'
import { Page } from '../ui/page.tsx'
import { Loaded, NotAllowed, NotFound } from '../ui/states.tsx'
import { Conflicts } from './conflicts.tsx'
import { draftOf } from './draft.ts'
import { patchOf } from './input.ts'
import { JobForm } from './job-form.tsx'
import { type Conflict, merge } from './merge.ts'

const EditQuery = graphql(`
  query EditJob($id: ID!) {
    eventCursor
    cronJob(id: $id) {
      ...Owner_job
      current { status availableActions changedBy { id name } ...Definition_job }
    }
  }
`)

const UpdateJob = graphql(`
  mutation UpdateJob($input: UpdateCronJobInput!) {
    payload: updateCronJob(input: $input) { cronJob { id } userErrors { code field message } }
  }
`)

export function EditJobPage({ id }: { id: string }) {
  // Not from the cache: the form starts from the first answer.
  const result = useLiveQuery({ query: EditQuery, variables: { id }, requestPolicy: 'network-only' }, ({ cronJob }) => [
    cronJob != null && changes.jobs([id]),
  ])
  const owner = useOtherOwner(result.data?.cronJob)
  if (owner) return <EnterToEdit tenantKey={owner.key} />
  return (
    <Loaded result={result}>
      {({ cronJob }) =>
        cronJob ? (
          <Editor
            latest={readFragment(DefinitionFragment, cronJob.current)}
            status={cronJob.current.status.toLowerCase()}
            author={cronJob.current.changedBy.name}
            editable={cronJob.current.availableActions.includes('UPDATE')}
            refresh={result.refresh}
          />
        ) : (
          <NotFound what="job" />
        )
      }
    </Loaded>
  )
}

type EditorProps = { latest: Definition; status: string; author: string; editable: boolean; refresh: () => void }

function Editor({ latest, status, author, editable, refresh }: EditorProps) {
  const [, navigate] = useLocation()
  const update = useAction(UpdateJob)
  const key = useIdempotencyKey()
  const [conflicts, setConflicts] = useState<Conflict[]>([])
  const [base, setBase] = useState(latest)
  // A job that ends under the user's hands must not take the form with it.
  const [opened] = useState(editable)
  const form = useForm(() => draftOf(base), update.problems)
  if (!opened) return <NotAllowed>This job has ended, or your role may not edit it.</NotAllowed>

  // A key that was used with other input means that an earlier try made a new version, and its reply was lost.
  const drifted = update.failedWith('DRIFT', 'IDEMPOTENCY_CONFLICT')

  async function save(job: CronJobPatch) {
    const patch = patchOf(draftOf(base), job)
    if (Object.keys(patch).length === 0) return navigate(`/jobs/${base.id}`)
    const idempotencyKey = `${key} ${base.id}`
    const updated = await update.run({ input: { id: base.id, expectedVersion: base.version, patch, idempotencyKey } })
    if (updated?.cronJob) navigate(`/jobs/${updated.cronJob.id}`, { replace: true })
    else refresh()
  }

  function takeLatest() {
    const merged = merge({ base: draftOf(base), mine: form.values, theirs: draftOf(latest) })
    form.setValues(merged.draft)
    setConflicts(merged.conflicts)
    setBase(latest)
    update.setProblems([])
  }

  const continueButton = (
    <button type="button" className="button" onClick={takeLatest}>
      Keep my edits on the latest version
    </button>
  )
  const drift = (
    <Notice tone="warning" role="alert" title="Not saved: the job changed while you were editing">
      {latest.id !== base.id && `${author} edited it. `}It is now {status}. What you typed is still here.
      {editable && <div className="actions way-forward">{continueButton}</div>}
      <Diff before={base} after={latest} />
    </Notice>
  )

  return (
    <Page
      title="Edit job"
      trail={[
        { href: '/', label: 'Jobs' },
        { href: `/jobs/${base.id}`, label: base.name },
      ]}
    >
      <JobForm
        form={form}
        jobId={base.id}
        action={update}
        submitLabel="Save changes"
        backTo={`/jobs/${base.id}`}
        notice={
          drifted
            ? drift
            : conflicts.length > 0 && form.otherProblems.length === 0 && <Conflicts conflicts={conflicts} form={form} />
        }
        onSave={save}
      >
        <small className="wide-only">Saving makes a new version. The history stays with the job.</small>
      </JobForm>
    </Page>
  )
}
