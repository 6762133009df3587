import { AgentAccess } from './agent-access.tsx'
import './job.css'
import { History } from 'lucide-react'
import { Link } from 'wouter'
import * as changes from '../api/changes.ts'
import { useRefreshOnHeartbeat } from '../api/heartbeat.ts'
import { useLiveQuery } from '../api/live-query.ts'
import { Backfills, useBackfills } from '../backfill/backfills.tsx'
import { Activity } from '../chart/activity.tsx'
import { EarlierSettings } from '../fires/earlier-settings.tsx'
import { FireHistory } from '../fires/fire-history.tsx'
import { graphql } from '../generated/index.ts'
import { context } from '../incidents/items.tsx'
import { JobAlerts } from '../incidents/job-alerts.tsx'
import { JobStatus } from '../jobs/job-status.tsx'
import { Labels } from '../jobs/labels.tsx'
import { useRefreshWhenOverdue } from '../shell/scheduler.tsx'
import { OwnerTag } from '../tenants/owner.tsx'
import { localTimes } from '../ui/format.ts'
import { Notice } from '../ui/notice.tsx'
import { Card, Page, Tabs } from '../ui/page.tsx'
import { Empty, Loaded, NotFound } from '../ui/states.tsx'
import { DeleteJob } from './delete-job.tsx'
import { JobActions, ResumeButton } from './job-actions.tsx'
import { JobChanges } from './job-changes.tsx'
import { JobSettings } from './job-settings.tsx'
import { NextOccurrences } from './occurrences.tsx'
import { PingUrl } from './ping-url.tsx'

// Any id in a chain of replacements shows the newest job, so links and open pages outlast an edit.
const JobQuery = graphql(`
  query JobPage($id: ID!) {
    eventCursor
    cronJob(id: $id) {
      current {
        id
        name
        description
        labels
        status
        failing
        availableActions
        schedule { __typename description }
        target { __typename }
        diagnosis { stage summary hint }
        lastFire { id status ...EarlierSettings_fire }
        openFire { id status ...EarlierSettings_fire }
        ...JobStatus_job
        ...JobActions_job
        ...JobSettings_job
        ...AgentAccess_job
        ...DeleteJob_job
        ...Owner_job
        ...JobAlerts_job
        ...NextOccurrences_job
        ...PingUrl_job
      }
    }
  }
`)

export function JobPage({ id, tab }: { id: string; tab?: string }) {
  const result = useLiveQuery({ query: JobQuery, variables: { id }, context }, ({ cronJob }) =>
    cronJob
      ? [
          changes.jobs([id]),
          changes.firesOf([{ id }]),
          cronJob.current.target.__typename === 'WorkflowTarget' && changes.workflowRuns(),
        ]
      : [],
  )
  useRefreshWhenOverdue(result)
  const current = result.data?.cronJob?.current
  // The newest fire may be a mere skip, which the open one has caused.
  const fire = current?.openFire ?? current?.lastFire
  useRefreshOnHeartbeat(result, fire)
  const backfills = useBackfills(id)
  if (tab && tab !== 'changes' && tab !== 'backfills') return <NotFound what="page" />

  return (
    <Loaded result={result}>
      {({ cronJob }) => {
        if (!cronJob) return <NotFound what="job" />
        const job = cronJob.current
        const { stage, summary, hint } = job.diagnosis
        const tone = job.failing
          ? 'danger'
          : stage === 'HEALTHY'
            ? 'active'
            : stage === 'STATUS'
              ? 'neutral'
              : 'warning'
        const isMonitor = job.target.__typename === 'PingTarget'
        const ways = (
          <div className="actions">
            <ResumeButton job={job} />
            {fire && job.status === 'FAILED' && job.availableActions.includes('DUPLICATE') && (
              <Link href={`/jobs/${job.id}/fix`} className="button">
                Fix a copy and run it
              </Link>
            )}
            {fire && (
              <Link href={`/fires/${fire.id}`} className="button">
                See the {job.openFire ? 'open' : 'last'} fire
              </Link>
            )}
          </div>
        )
        const tabs = [
          { href: `/jobs/${id}`, label: 'History' },
          { href: `/jobs/${id}/changes`, label: 'Changes' },
          ...(backfills.past.length > 0 || tab === 'backfills'
            ? [{ href: `/jobs/${id}/backfills`, label: 'Past backfills' }]
            : []),
        ]
        return (
          <Page
            title={job.name}
            trail={[{ href: '/', label: 'Jobs' }]}
            badge={<JobStatus job={job} />}
            subtitle={
              <>
                {localTimes(job.schedule.description)} <OwnerTag job={job} /> <Labels labels={job.labels} />
              </>
            }
            actions={<JobActions job={job} />}
          >
            {job.description && <p className="job-description">{job.description}</p>}
            <Notice role="note" tone={tone} title={localTimes(summary)} action={ways}>
              {hint}
            </Notice>
            {fire && <EarlierSettings fire={fire} />}
            <div className="columns job-columns">
              <div className="stack">
                <JobAlerts job={job} />
                <PingUrl job={job} />
                {backfills.current.length > 0 && (
                  <Card title="Backfills">
                    <Backfills backfills={backfills.current} mayStop={job.availableActions.length > 0} />
                  </Card>
                )}
                {job.schedule.__typename !== 'OnceSchedule' && (
                  <Activity jobId={id} measure={isMonitor ? 'runTime' : 'lateness'} />
                )}
                <Tabs label="Job" tabs={tabs} />
                {!tab && <FireHistory jobId={id} showLateness={!isMonitor} />}
                {tab === 'changes' && <JobChanges id={id} />}
                {tab === 'backfills' && backfills.loaded && (
                  <div className="card">
                    {backfills.past.length === 0 && <Empty icon={History} title="No past backfills" />}
                    <Backfills backfills={backfills.past} />
                  </div>
                )}
              </div>
              <div className="stack">
                <NextOccurrences job={job} />
                <JobSettings job={job} />
                <AgentAccess job={job} />
                <DeleteJob job={job} />
              </div>
            </div>
          </Page>
        )
      }}
    </Loaded>
  )
}
