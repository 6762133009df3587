import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { GatedButton } from '../inbox/gated-button.tsx'
import { useViewer } from '../shell/viewer.ts'
import { Badge } from '../ui/badge.tsx'
import { between, plural } from '../ui/format.ts'
import { useEverOffered } from '../ui/in-place.ts'
import { Card } from '../ui/page.tsx'
import { OUTCOMES, RUN_LOOKS } from './outcome.ts'
import { LastError, Report, Step } from './step.tsx'

const RunFragment = graphql(`
  fragment WorkflowRun_run on WorkflowRun {
    id
    status
    finishedAt
    workflow { id name }
    steps {
      name
      startedAt
      finishedAt
      attempts
      lastError
      target { description }
      result { status ...Report_result }
    }
  }
`)

const CancelRun = graphql(`
  mutation CancelRun($input: CancelWorkflowRunInput!) {
    payload: cancelWorkflowRun(input: $input) { ...GatedButton_payload userErrors { message } }
  }
`)

export function WorkflowRun(props: { run: FragmentType<typeof RunFragment> }) {
  const run = readFragment(RunFragment, props.run)
  const { mayApprove } = useViewer()
  const cancellable = useEverOffered(mayApprove && !run.finishedAt)
  const unreached = run.finishedAt ? { ...OUTCOMES.SKIPPED, label: 'Not run' } : OUTCOMES.PENDING
  const aside = (
    <div className="actions">
      <Badge look={RUN_LOOKS[run.status]} />
      {cancellable && (
        <GatedButton
          action="CANCEL_WORKFLOW_RUN"
          offered={!run.finishedAt}
          mutation={CancelRun}
          input={{ id: run.id }}
          summary={`Cancel this run of “${run.workflow.name}”. Finished steps are not undone; later ones never run.`}
        />
      )}
    </div>
  )

  return (
    <Card title={`Workflow run: ${run.workflow.name}`} aside={aside}>
      <ol className="timeline">
        {run.steps.map(({ name, target, result, startedAt, finishedAt, attempts, lastError }) => {
          const open = startedAt && !run.finishedAt ? OUTCOMES.RUNNING : unreached
          return (
            <Step key={name} name={name} look={result ? OUTCOMES[result.status] : open} at={finishedAt ?? startedAt}>
              <p>
                {target.description}
                {attempts > 1 && ` · ${plural(attempts, 'attempt')}`}
                {startedAt && finishedAt && ` · ${between(startedAt, finishedAt)}`}
              </p>
              {result ? <Report result={result} /> : <LastError error={lastError} />}
            </Step>
          )
        })}
      </ol>
    </Card>
  )
}
