import './fires.css'
import { Link } from 'wouter'
import * as changes from '../api/changes.ts'
import { useRefreshOnHeartbeat } from '../api/heartbeat.ts'
import { useLiveQuery } from '../api/live-query.ts'
import { graphql } from '../generated/index.ts'
import { Log } from '../logs/log.tsx'
import { OwnerTag } from '../tenants/owner.tsx'
import { Badge } from '../ui/badge.tsx'
import { Copyable, Fact, Facts } from '../ui/facts.tsx'
import { dayAndTime, fullTime, localTimes } from '../ui/format.ts'
import { Notice } from '../ui/notice.tsx'
import { Card, Page } from '../ui/page.tsx'
import { Loaded, NotFound } from '../ui/states.tsx'
import { EarlierSettings } from './earlier-settings.tsx'
import { FireActions } from './fire-actions.tsx'
import { FireTimeline } from './fire-timeline.tsx'
import { LinkedMessage } from './linked-message.tsx'
import { Liveness } from './liveness.tsx'
import { outcomeOf } from './outcome.ts'
import { hasTriesToShow, Tries } from './tries.tsx'
import { WorkflowRun } from './workflow-run.tsx'

const FireQuery = graphql(`
  query FirePage($id: ID!) {
    eventCursor
    fire(id: $id) {
      id
      status
      scheduledFor
      workerName
      retryOf { id scheduledFor }
      retriedBy { id scheduledFor }
      diagnosis { summary hint }
      cronJob { id name ...Owner_job schedule { description } target { description } }
      message { ...LinkedMessage_message }
      workflowRun { id ...WorkflowRun_run }
      attempts { ...Tries_attempt }
      ...Outcome_fire
      ...EarlierSettings_fire
      ...FireActions_fire
      ...FireTimeline_fire
      ...Liveness_fire
    }
  }
`)

function useFire(id: string) {
  const result = useLiveQuery({ query: FireQuery, variables: { id } }, ({ fire }) =>
    fire
      ? [
          changes.jobs([fire.cronJob.id]),
          changes.firesOf([fire.cronJob]),
          fire.workflowRun ? changes.workflowRuns(fire.workflowRun.id) : false,
        ]
      : [],
  )
  useRefreshOnHeartbeat(result, result.data?.fire)
  return result
}

export function FirePage({ id }: { id: string }) {
  return (
    <Loaded result={useFire(id)}>
      {({ fire }) => {
        if (!fire) return <NotFound what="fire" />
        const { cronJob: job, diagnosis, retryOf, retriedBy } = fire
        const look = outcomeOf(fire)
        return (
          <Page
            title={`Fire of ${dayAndTime(fire.scheduledFor)}`}
            trail={[
              { href: '/', label: 'Jobs' },
              { href: `/jobs/${job.id}`, label: job.name },
            ]}
            badge={<Badge look={look} />}
            actions={<FireActions fire={fire} />}
          >
            <Notice role="note" tone={look.tone} icon={look.icon} title={localTimes(diagnosis.summary)}>
              {diagnosis.hint}
            </Notice>
            <EarlierSettings fire={fire} />
            <div className="columns">
              <div className="stack">
                <Liveness fire={fire} />
                {fire.workflowRun && <WorkflowRun run={fire.workflowRun} />}
                <FireTimeline fire={fire} />
                {hasTriesToShow({ tries: fire.attempts }, fire.status === 'FINISHED') && (
                  <Card title="Tries">
                    <Tries tries={fire.attempts} />
                  </Card>
                )}
                {fire.message && <LinkedMessage message={fire.message} />}
                {!fire.workflowRun && <Log id={fire.id} />}
              </div>
              <Card title="Details">
                <Facts>
                  <Fact label="Job">
                    <Link href={`/jobs/${job.id}`}>{job.name}</Link> <OwnerTag job={job} />
                  </Fact>
                  <Fact label="Schedule">{localTimes(job.schedule.description)}</Fact>
                  <Fact label="Target">{job.target.description}</Fact>
                  <Fact label="Due">{fullTime(fire.scheduledFor)}</Fact>
                  <Fact label="Worker">{fire.workerName}</Fact>
                  <Fact label="Retry of">
                    {retryOf && <Link href={`/fires/${retryOf.id}`}>{dayAndTime(retryOf.scheduledFor)}</Link>}
                  </Fact>
                  <Fact label="Retried">
                    {retriedBy && <Link href={`/fires/${retriedBy.id}`}>{dayAndTime(retriedBy.scheduledFor)}</Link>}
                  </Fact>
                  <Fact label="Id">
                    <Copyable text={fire.id} label="the fire’s id" />
                  </Fact>
                </Facts>
              </Card>
            </div>
          </Page>
        )
      }}
    </Loaded>
  )
}
