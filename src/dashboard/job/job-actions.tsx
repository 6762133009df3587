import { Copy, Pause, Pencil, Play } from 'lucide-react'
import { Link, useLocation } from 'wouter'
import { useAction } from '../api/action.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { GatedButton } from '../inbox/gated-button.tsx'
import { RefusalDialog } from '../ui/dialog.tsx'

const ActionsFragment = graphql(`
  fragment JobActions_job on CronJob { id version draft availableActions }
`)

const SetEnabled = graphql(`
  mutation SetEnabled($id: ID!, $enabled: Boolean!) {
    payload: setCronJobEnabled(input: { id: $id, enabled: $enabled }) { cronJob { id } userErrors { message } }
  }
`)

const Duplicate = graphql(`
  mutation Duplicate($id: ID!) {
    payload: duplicateCronJob(input: { id: $id }) { cronJob { id } userErrors { message } }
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
  const { id, version, draft, availableActions } = readFragment(ActionsFragment, job)
  const may = new Set(availableActions)
  const [, navigate] = useLocation()
  const setEnabled = useAction(SetEnabled)
  const duplicate = useAction(Duplicate)
  const input = { id, expectedVersion: version }
  const enabled = !may.has('RESUME')

  async function openCopy() {
    const copied = await duplicate.run({ id })
    if (copied?.cronJob) navigate(`/jobs/${copied.cronJob.id}`)
  }

  return (
    <>
      <GatedButton action="RUN_NOW" offered={may.has('RUN_NOW')} mutation={RunNow} input={input} />
      {(may.has('PAUSE') || may.has('RESUME')) && (
        <button type="button" className="button" onClick={() => setEnabled.run({ id, enabled: !enabled })}>
          {enabled ? <Pause /> : <Play />} {enabled ? 'Pause' : draft ? 'Enable' : 'Resume'}
        </button>
      )}
      {may.has('DUPLICATE') && (
        <button type="button" className="button" disabled={duplicate.busy} onClick={openCopy}>
          <Copy /> Duplicate
        </button>
      )}
      <GatedButton action="CANCEL" offered={may.has('CANCEL')} mutation={Cancel} input={input} />
      {may.has('UPDATE') && (
        <Link href={`/jobs/${id}/edit`} className="button primary">
          <Pencil /> Edit
        </Link>
      )}
      <RefusalDialog action={setEnabled} />
      <RefusalDialog action={duplicate} />
    </>
  )
}
