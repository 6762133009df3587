import { Copy, Pause, Pencil, Play } from 'lucide-react'
import { Link, useLocation } from 'wouter'
import { useAction, useIdempotencyKey } from '../api/action.ts'
import { BackfillButton } from '../backfill/backfill-button.tsx'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { GatedButton } from '../inbox/gated-button.tsx'
import { useViewer } from '../shell/viewer.ts'
import { RefusalDialog } from '../ui/dialog.tsx'
import { localTimes } from '../ui/format.ts'
import { useEverOffered } from '../ui/in-place.ts'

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

export function JobActions({ job }: { job: FragmentType<typeof ActionsFragment> }) {
  const { id, version, name, draft, availableActions, schedule, target } = readFragment(ActionsFragment, job)
  const { mayCreate } = useViewer()
  const may = new Set(availableActions)
  const [, navigate] = useLocation()
  const setEnabled = useAction(SetEnabled)
  const duplicate = useAction(Duplicate)
  const idempotencyKey = useIdempotencyKey()
  // Each button has one meaning and one place, whatever becomes of the job.
  const manages = useEverOffered(availableActions.some((action) => action !== 'DUPLICATE'))
  const wasDraft = useEverOffered(draft)
  const input = { id, expectedVersion: version }
  const runsHere = target.__typename !== 'PingTarget'

  async function openCopy() {
    const copied = await duplicate.run({ input: { id, idempotencyKey: `${idempotencyKey} ${id}` } })
    if (copied?.cronJob) navigate(`/jobs/${copied.cronJob.id}`)
  }

  const switchTo = (enabled: boolean) => ({
    className: 'button',
    disabled: !may.has(enabled ? 'RESUME' : 'PAUSE'),
    onClick: () => setEnabled.run({ id, enabled }),
  })

  const copy = may.has('DUPLICATE') && (
    <>
      <button type="button" className="button" disabled={duplicate.busy} onClick={openCopy}>
        <Copy /> Duplicate
      </button>
      <RefusalDialog action={duplicate} />
    </>
  )
  if (!manages || !mayCreate) return copy

  return (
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
      {runsHere && <BackfillButton job={input} offered={may.has('CANCEL')} />}
      <button type="button" {...switchTo(false)}>
        <Pause /> Pause
      </button>
      <button type="button" {...switchTo(true)}>
        <Play /> {wasDraft ? 'Enable' : 'Resume'}
      </button>
      {copy}
      <GatedButton
        action="CANCEL"
        offered={may.has('CANCEL')}
        mutation={Cancel}
        input={input}
        summary={`Cancel “${name}” (${localTimes(schedule.description)}). It will never fire again; its history stays.`}
      />
      {may.has('UPDATE') ? (
        <Link href={`/jobs/${id}/edit`} className="button primary">
          <Pencil /> Edit
        </Link>
      ) : (
        <button type="button" className="button primary" disabled>
          <Pencil /> Edit
        </button>
      )}
      <RefusalDialog action={setEnabled} />
    </>
  )
}
