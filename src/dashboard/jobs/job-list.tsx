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
      totalCount
      nodes { id target { __typename } ...JobRow_job }
      pageInfo { ...Pager_pageInfo }
    }
  }
`)

export function JobList() {
  const { filter, clear } = useJobFilter()
  const result = useLiveQuery(
    { query: JobListQuery, variables: { filter, ...usePage() } },
    ({ cronJobs: { nodes } }) => [
      changes.jobs(),
      changes.firesOf(nodes),
      filter.failing === true && changes.notifications,
      nodes.some(({ target }) => target.__typename === 'WorkflowTarget') && changes.workflowRuns(),
    ],
  )
  useRefreshWhenOverdue(result)

  return (
    <section className="card" aria-label="All jobs">
      <JobFilters />
      <Loaded result={result}>
        {({ cronJobs: { nodes, pageInfo, totalCount } }) => (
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
            <Pager pageInfo={pageInfo} summary={totalCount > 0 ? plural(totalCount, 'job') : undefined} />
          </>
        )}
      </Loaded>
    </section>
  )
}
