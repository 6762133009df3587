import { useLocation } from 'wouter'
import { useAction } from '../api/action.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { ConfirmButton } from '../ui/confirm-button.tsx'
import { Card } from '../ui/page.tsx'

const DeleteFragment = graphql(`
  fragment DeleteJob_job on CronJob { id name endedAt }
`)

const Delete = graphql(`
  mutation DeleteJob($id: ID!) {
    payload: deleteCronJob(input: { id: $id }) { deletedId userErrors { message } }
  }
`)

/** Below everything else, so that no button moves when a job ends. */
export function DeleteJob({ job }: { job: FragmentType<typeof DeleteFragment> }) {
  const { id, name, endedAt } = readFragment(DeleteFragment, job)
  const [, navigate] = useLocation()
  const remove = useAction(Delete)
  if (!useViewer().mayApprove || !endedAt) return null
  const leave = () => navigate('/', { replace: true })
  const button = (
    <ConfirmButton label="Delete" title={`Delete “${name}”?`} action={remove} variables={{ id }} onDone={leave}>
      All its versions, fires, messages and changes are removed, and cannot be brought back.
    </ConfirmButton>
  )
  return (
    <Card title="Delete this job" aside={button}>
      <p className="card-body muted">It has ended, so it can be removed with its history.</p>
    </Card>
  )
}
