import './jobs.css'
import { Plus } from 'lucide-react'
import { Link } from 'wouter'
import * as changes from '../api/changes.ts'
import { useLiveQuery } from '../api/live-query.ts'
import { Activity } from '../chart/activity.tsx'
import { graphql } from '../generated/index.ts'
import { useRefreshWhenOverdue } from '../shell/scheduler.tsx'
import { useViewer, WithViewer } from '../shell/viewer.ts'
import { Page } from '../ui/page.tsx'
import { Loaded } from '../ui/states.tsx'
import { Attention } from './attention.tsx'
import { FirstJob } from './first-job.tsx'
import { Health } from './health.tsx'
import { JobList } from './job-list.tsx'

const OverviewQuery = graphql(`
  query Overview {
    eventCursor
    any: cronJobs(first: 1) { nodes { id } }
    failing: cronJobs(filter: { failing: true }, first: 10) { totalCount nodes { id } ...Attention_jobs }
    overdue: cronJobs(filter: { overdue: true }, first: 10) { totalCount nodes { id } ...Attention_jobs }
  }
`)

function NewJobLink() {
  if (!useViewer().mayCreate) return null
  return (
    <Link href="/jobs/new" className="button primary">
      <Plus /> New job
    </Link>
  )
}

export function JobsPage() {
  const result = useLiveQuery({ query: OverviewQuery }, ({ failing, overdue }) => [
    changes.jobs(),
    changes.firesOf([...failing.nodes, ...overdue.nodes]),
  ])
  useRefreshWhenOverdue(result)
  const { data } = result
  const hasJobs = Boolean(data?.any.nodes.length)

  return (
    <Page
      title="Jobs"
      actions={
        <WithViewer>
          <NewJobLink />
        </WithViewer>
      }
    >
      <Loaded result={result}>
        {({ failing, overdue }) =>
          hasJobs ? (
            <Health failing={failing.totalCount} overdue={overdue.totalCount} />
          ) : (
            <WithViewer>
              <FirstJob />
            </WithViewer>
          )
        }
      </Loaded>
      {/* Hidden rather than absent, so that these queries do not wait for the one above. */}
      <div className="stack" hidden={!hasJobs}>
        <div className="columns overview">
          <Activity />
          {data && <Attention lists={[data.overdue, data.failing]} />}
        </div>
        <JobList />
      </div>
    </Page>
  )
}
