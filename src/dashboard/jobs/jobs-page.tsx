import './jobs.css'
import { Plus } from 'lucide-react'
import { Link } from 'wouter'
import * as changes from '../api/changes.ts'
import { useLiveQuery } from '../api/live-query.ts'
import { Activity } from '../chart/activity.tsx'
import { graphql } from '../generated/index.ts'
import { useRefreshWhenOverdue } from '../shell/scheduler.tsx'
import { useViewer } from '../shell/viewer.ts'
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
    failing: cronJobs(filter: { failing: true }, first: 10) { totalCount nodes { id ...Attention_job } }
    overdue: cronJobs(filter: { overdue: true }, first: 10) { totalCount nodes { id ...Attention_job } }
  }
`)

export function JobsPage() {
  const { mayCreate } = useViewer()
  // A job starts to fail with a notification, and stops with one of its own fires.
  const result = useLiveQuery({ query: OverviewQuery }, ({ failing, overdue }) => [
    changes.jobs(),
    changes.notifications,
    changes.firesOf([...failing.nodes, ...overdue.nodes]),
  ])
  useRefreshWhenOverdue(result)

  const newJob = (
    <Link href="/jobs/new" className="button primary">
      <Plus /> New job
    </Link>
  )
  return (
    <Page title="Jobs" actions={mayCreate && newJob}>
      <Loaded result={result}>
        {({ any, failing, overdue }) =>
          any.nodes.length === 0 ? (
            <FirstJob />
          ) : (
            <>
              <Health failing={failing.totalCount} overdue={overdue.totalCount} />
              <div className="columns overview">
                <Activity />
                <Attention
                  jobs={[...overdue.nodes, ...failing.nodes]}
                  more={[failing, overdue].some(({ totalCount, nodes }) => totalCount > nodes.length)}
                />
              </div>
              <JobList />
            </>
          )
        }
      </Loaded>
    </Page>
  )
}
