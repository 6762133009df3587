import { Pencil, Zap } from 'lucide-react'
import { useState } from 'react'
import { Link } from 'wouter'
import { spec, targetKindOf } from '../../client/definition.ts'
import * as changes from '../api/changes.ts'
import { useLiveQuery, useSteadyQuery } from '../api/live-query.ts'
import { RUN_LOOKS } from '../fires/outcome.ts'
import { graphql, readFragment } from '../generated/index.ts'
import { settingsOf, targetSettings } from '../job/definition.ts'
import { SettingFacts, TargetFacts } from '../job/job-settings.tsx'
import { useViewer } from '../shell/viewer.ts'
import { Badge } from '../ui/badge.tsx'
import { Facts } from '../ui/facts.tsx'
import { FeedItem } from '../ui/feed-item.tsx'
import { dayAndTime } from '../ui/format.ts'
import { Card, Page } from '../ui/page.tsx'
import { Empty, Loaded, NotFound } from '../ui/states.tsx'
import { StepGraph } from './graph.tsx'
import { lookOfStep, type SavedStep, STEP_POLICY, StepFragment, WorkflowQuery } from './step-draft.ts'
import { TRAIL } from './workflows.ts'

const RunsQuery = graphql(`
  query WorkflowRuns($id: ID!) {
    eventCursor
    workflowRuns(filter: { workflowId: $id }, first: 10) {
      nodes { id status fire { id scheduledFor cronJob { id name } } }
    }
  }
`)

export function WorkflowPage({ id }: { id: string }) {
  const { mayApprove, isAdmin } = useViewer()
  const result = useSteadyQuery({ query: WorkflowQuery, variables: { id }, requestPolicy: 'cache-and-network' })
  return (
    <Loaded result={result}>
      {({ workflow }) => {
        if (!workflow) return <NotFound what="workflow" />
        const edit = (workflow.adminsOnly ? isAdmin : mayApprove) && (
          <Link href={`/workflows/${id}/edit`} className="button primary">
            <Pencil /> Edit
          </Link>
        )
        const subtitle = workflow.adminsOnly && 'It runs a command, so only an admin may change or start it.'
        return (
          <Page title={workflow.name} trail={TRAIL} subtitle={subtitle} actions={edit}>
            <div className="columns">
              <Steps steps={readFragment(StepFragment, workflow.steps)} />
              <RecentRuns id={id} />
            </div>
          </Page>
        )
      }}
    </Loaded>
  )
}

function Steps({ steps }: { steps: readonly SavedStep[] }) {
  const [chosen, choose] = useState<string>()
  const step = steps.find(({ name }) => name === chosen) ?? steps[0]
  const nodes = steps.map(({ name, after, when, target }) => {
    return { key: name, name, after, look: lookOfStep(targetKindOf(target).kind, when) }
  })
  const ownPolicy = (step: SavedStep) => STEP_POLICY.filter(({ name }) => Reflect.get(step.policy, name) !== null)
  return (
    <Card title="Steps">
      <StepGraph nodes={nodes} selected={step?.name} onSelect={choose} />
      {step && (
        <div key={step.name}>
          <Facts>
            <SettingFacts
              settings={{
                ...settingsOf(
                  step,
                  spec.step.fields.filter(
                    ({ name }) => name !== 'templates' && (name !== 'when' || step.after.length > 0),
                  ),
                ),
                After: step.after.join(', '),
                ...settingsOf(step.policy, ownPolicy(step)),
              }}
            />
          </Facts>
          <TargetFacts settings={targetSettings(step)} />
        </div>
      )}
    </Card>
  )
}

function RecentRuns({ id }: { id: string }) {
  const result = useLiveQuery({ query: RunsQuery, variables: { id } }, () => [changes.workflowRuns()])
  return (
    <Card title="Recent runs">
      <Loaded result={result}>
        {({ workflowRuns: { nodes } }) =>
          nodes.length === 0 ? (
            <Empty icon={Zap} title="No runs yet">
              A job that has this workflow as its target starts them.
            </Empty>
          ) : (
            <ul className="feed">
              {nodes.map(({ id, status, fire }) => (
                <FeedItem key={id} icon={Zap} aside={<Badge look={RUN_LOOKS[status]} />}>
                  <strong>
                    <Link href={`/fires/${fire.id}`}>{dayAndTime(fire.scheduledFor)}</Link>
                  </strong>
                  <small>{fire.cronJob.name}</small>
                </FeedItem>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  )
}
