import { Ban, Copy, History, Pause, Pencil, Play } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Link, useLocation } from 'wouter'
import { useAction, useIdempotencyKey } from '../api/action.ts'
import { BackfillDialog } from '../backfill/backfill-dialog.tsx'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { GatedButton, GatedDialog } from '../inbox/gated-button.tsx'
import { useViewer } from '../shell/viewer.ts'
import { RefusalDialog } from '../ui/dialog.tsx'
import { localTimes } from '../ui/format.ts'
import { useEverOffered } from '../ui/in-place.ts'
import { Menu } from '../ui/menu.tsx'

const ActionsFragment = graphql(`
  fragment JobActions_job on CronJob {
    id
    version
    name
    draft
    availableActions
    schedule { description }
    target { __typename description }
  }
`)

const SetEnabled = graphql(`
  mutation SetEnabled($id: ID!, $enabled: Boolean!) {
    payload: setCronJobEnabled(input: { id: $id, enabled: $enabled }) { cronJob { id } userErrors { message } }
  }
`)

const Duplicate = graphql(`
  mutation Duplicate($input: DuplicateCronJobInput!) {
    payload: duplicateCronJob(input: $input) { cronJob { id } userErrors { message } }
  }
`)

const RunNow = graphql(`
  mutation RunNow($input: RunCronJobNowInput!) {
    payload: runCronJobNow(input: $input) { ...GatedButton_payload userErrors { message } }
  }
`)

const Cancel = graphql(`
  mutation Cancel($input: CancelCronJobInput!) {
    payload: cancelCronJob(input: $input) { ...GatedButton_payload userErrors { message } }
  }
`)

type Props = { job: FragmentType<typeof ActionsFragment> }

/** It stands by the words that say why the job is off, and never where Pause was. */
export function ResumeButton({ job }: Props) {
  const { id, draft, availableActions } = readFragment(ActionsFragment, job)
  const { mayCreate } = useViewer()
  const resume = useAction(SetEnabled)
  return (
    <>
      {mayCreate && availableActions.includes('RESUME') && (
        <button type="button" className="button" onClick={() => resume.run({ id, enabled: true })}>
          <Play /> {draft ? 'Enable' : 'Resume'}
        </button>
      )}
      <RefusalDialog action={resume} />
    </>
  )
}

export function JobActions({ job }: Props) {
  const { id, version, name, availableActions, schedule, target } = readFragment(ActionsFragment, job)
  const { mayCreate } = useViewer()
  const may = new Set(availableActions)
  const [, navigate] = useLocation()
  const pause = useAction(SetEnabled)
  const duplicate = useAction(Duplicate)
  const idempotencyKey = useIdempotencyKey()
  // Each button has one meaning and one place, whatever becomes of the job.
  const manages = useEverOffered(availableActions.some((action) => action !== 'DUPLICATE'))
  const input = { id, expectedVersion: version }
  const runsHere = target.__typename !== 'PingTarget'

  // A dialog keeps the version that it opened with, whatever changes behind it.
  const [dialog, setDialog] = useState<ReactNode>()
  const close = () => setDialog(null)
  const askToBackfill = () => setDialog(<BackfillDialog job={input} onClose={close} />)
  function askToCancel() {
    const summary = `Cancel “${name}”: ${localTimes(schedule.description)}. It will never fire again; its history stays.`
    setDialog(<GatedDialog action="CANCEL" mutation={Cancel} input={input} summary={summary} onDone={close} />)
  }

  async function openCopy() {
    const copied = await duplicate.run({ input: { id, idempotencyKey: `${idempotencyKey} ${id}` } })
    if (copied?.cronJob) navigate(`/jobs/${copied.cronJob.id}`)
  }

  const copy = may.has('DUPLICATE') && (
    <button type="button" className="button" disabled={duplicate.busy} onClick={openCopy}>
      <Copy /> Duplicate
    </button>
  )

  const all = (
    <>
      {runsHere && (
        <GatedButton
          action="RUN_NOW"
          offered={may.has('RUN_NOW')}
          mutation={RunNow}
          input={input}
          summary={`Run “${name}” once, now: ${target.description}. Its schedule does not change.`}
        />
      )}
      <button
        type="button"
        className="button"
        disabled={!may.has('PAUSE')}
        onClick={() => pause.run({ id, enabled: false })}
      >
        <Pause /> Pause
      </button>
      {may.has('UPDATE') ? (
        <Link href={`/jobs/${id}/edit`} className="button primary">
          <Pencil /> Edit
        </Link>
      ) : (
        <button type="button" className="button primary" disabled>
          <Pencil /> Edit
        </button>
      )}
      <Menu label="More actions">
        {runsHere && (
          <button type="button" className="button" disabled={!may.has('CANCEL')} onClick={askToBackfill}>
            <History /> Backfill
          </button>
        )}
        {copy}
        <button type="button" className="button ends" disabled={!may.has('CANCEL')} onClick={askToCancel}>
          <Ban /> Cancel job
        </button>
      </Menu>
    </>
  )

  return (
    <>
      {manages && mayCreate ? all : copy}
      {dialog}
      <RefusalDialog action={pause} />
      <RefusalDialog action={duplicate} />
    </>
  )
}
