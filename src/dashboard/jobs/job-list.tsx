import { SearchX } from 'lucide-react'
import * as changes from '../api/changes.ts'
import { useLiveQuery } from '../api/live-query.ts'
import { graphql } from '../generated/index.ts'
import { useRefreshWhenOverdue } from '../shell/scheduler.tsx'
import { plural } from '../ui/format.ts'
import { Pager, usePage } from '../ui/pager.tsx'
import { Empty, Loaded } from '../ui/states.tsx'
import { JobFilters, useJobFilter } from './job-filters.tsx'
import { JobRow } from './job-row.tsx'

const JobListQuery = graphql(`
  query JobList($filter: CronJobFilter, $first: Int, $after: String, $last: Int, $before: String) {
    eventCursor
    cronJobs(filter: $filter, first: $first, after: $after, last: $last, before: $before) {
      nodes { id target { __typename } ...JobRow_job }
      pageInfo { ...Pager_pageInfo }
    }
  }
`)

const JobCountQuery = graphql(`
  query JobCount($filter: CronJobFilter) {
    eventCursor
    cronJobs(filter: $filter, first: 0) { totalCount }
  }
`)

/** Counting reads every job, so the rows do not wait for it, and it is not read again for each fire. */
function JobCount() {
  const { filter } = useJobFilter()
  const result = useLiveQuery({ query: JobCountQuery, variables: { filter } }, () => [changes.jobs()])
  useRefreshWhenOverdue(result)
  const count = result.data?.cronJobs.totalCount
  return count ? plural(count, 'job') : null
}

export function JobList() {
  const { filter, clear } = useJobFilter()
  const result = useLiveQuery(
    { query: JobListQuery, variables: { filter, ...usePage() } },
    ({ cronJobs: { nodes } }) => [
      changes.jobs(),
      changes.firesOf(nodes),
      nodes.some(({ target }) => target.__typename === 'WorkflowTarget') && changes.workflowRuns(),
    ],
  )
  useRefreshWhenOverdue(result)

  return (
    <section className="card" aria-label="All jobs">
      <JobFilters />
      <Loaded result={result}>
        {({ cronJobs: { nodes, pageInfo } }) => (
          <>
            {nodes.length === 0 ? (
              <Empty
                icon={SearchX}
                title="No jobs match"
                action={
                  <button type="button" className="button" onClick={clear}>
                    Clear filters
                  </button>
                }
              />
            ) : (
              <table className="table job-table">
                <thead>
                  <tr>
                    <th>Name</th>
                    <th>Status</th>
                    <th>Schedule</th>
                    <th>Next fire</th>
                    <th>Recent results</th>
                    <th>Last fire</th>
                  </tr>
                </thead>
                <tbody>
                  {nodes.map((job) => (
                    <JobRow key={job.id} job={job} />
                  ))}
                </tbody>
              </table>
            )}
            <Pager pageInfo={pageInfo} summary={nodes.length > 0 && <JobCount />} />
          </>
        )}
      </Loaded>
    </section>
  )
}
