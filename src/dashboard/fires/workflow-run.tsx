import { useState } from 'react'
import { Link } from 'wouter'
import { RunGraph } from '../editor/lazy-pages.tsx'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { GatedButton } from '../inbox/gated-button.tsx'
import { Log } from '../logs/log.tsx'
import { useViewer } from '../shell/viewer.ts'
import { Badge } from '../ui/badge.tsx'
import { useEverOffered } from '../ui/in-place.ts'
import { Card } from '../ui/page.tsx'
import type { Chosen } from '../workflows/run-graph.tsx'
import { RUN_LOOKS } from './outcome.ts'

const RunFragment = graphql(`
  fragment WorkflowRun_run on WorkflowRun {
    id
    status
    finishedAt
    fire { id availableActions }
    workflow { id name }
    steps { ...RunGraph_step }
  }
`)

const CancelRun = graphql(`
  mutation CancelRun($input: CancelWorkflowRunInput!) {
    payload: cancelWorkflowRun(input: $input) { ...GatedButton_payload userErrors { message } }
  }
`)

const ResumeRun = graphql(`
  mutation ResumeRun($input: ResumeWorkflowRunInput!) {
    payload: resumeWorkflowRun(input: $input) { ...GatedButton_payload userErrors { message } }
  }
`)

export function WorkflowRun(props: { run: FragmentType<typeof RunFragment> }) {
  const { id, status, finishedAt, fire, workflow, steps } = readFragment(RunFragment, props.run)
  const { mayApprove, role } = useViewer()
  const [chosen, choose] = useState<Chosen>()
  const cancellable = useEverOffered(mayApprove && !finishedAt)
  const mayResume = fire.availableActions.includes('RESUME')
  const resumable = useEverOffered(mayResume)
  const aside = (
    <div className="actions end">
      <Badge look={RUN_LOOKS[status]} />
      {role !== 'AGENT' && <Link href={`/workflows/${workflow.id}`}>Workflow</Link>}
      {resumable && (
        <GatedButton
          action="RESUME_WORKFLOW_RUN"
          offered={mayResume}
          mutation={ResumeRun}
          input={{ id }}
          summary={`Go on with “${workflow.name}” as it is saved now. The steps that did not succeed run again, and so do those after them. The others are kept.`}
        />
      )}
      {cancellable && (
        <GatedButton
          action="CANCEL_WORKFLOW_RUN"
          offered={!finishedAt}
          mutation={CancelRun}
          input={{ id }}
          summary={`Cancel this run of “${workflow.name}”. Finished steps are not undone; later ones never run.`}
        />
      )}
    </div>
  )
  return (
    <>
      <Card title={`Workflow run: ${workflow.name}`} aside={aside}>
        <RunGraph steps={steps} chosen={chosen} onChoose={choose} />
      </Card>
      <Log id={chosen?.keptFromId ?? fire.id} step={chosen?.name} />
    </>
  )
}
