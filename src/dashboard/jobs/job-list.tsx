import { SearchX } from 'lucide-react'
import * as changes from '../api/changes.ts'
import { type Loadable, useLiveQuery, useOnChange, visible } from '../api/live-query.ts'
import { useStore } from '../api/store.ts'
import type { JobListQuery as Data } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { useRefreshWhenOverdue } from '../shell/scheduler.tsx'
import { useViewer, WithViewer } from '../shell/viewer.ts'
import { plural } from '../ui/format.ts'
import { Pager, usePage } from '../ui/pager.tsx'
import { Empty, Loaded } from '../ui/states.tsx'
import { useClock } from '../ui/time.tsx'
import { JobFilters, useJobFilter } from './job-filters.tsx'
import { JobRow } from './job-row.tsx'
import { useSelection } from './selection.ts'
import { SelectionBar } from './selection-bar.tsx'

const JobListQuery = graphql(`
  query JobList(
    $filter: CronJobFilter, $orderBy: CronJobOrder, $upcoming: Boolean!,
    $first: Int, $after: String, $last: Int, $before: String
  ) {
    eventCursor
    cronJobs(filter: $filter, orderBy: $orderBy, first: $first, after: $after, last: $last, before: $before) {
      nodes { id lineageId name target { __typename } forecast @include(if: $upcoming) ...JobRow_job }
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

const MINUTE = 60_000

/** As time passes, jobs move into the next 24 hours without any event. */
function useRefreshAsDayMoves({ refresh }: Loadable<unknown>, upcoming: boolean) {
  const looking = useStore(visible) && upcoming
  useOnChange(
    useClock((now) => Math.floor(now / MINUTE)),
    () => looking && refresh(),
  )
}

/** Counting reads every job, so the rows do not wait for it, and it is not read again for each fire. */
function useJobCount() {
  const { filter, view } = useJobFilter()
  const result = useLiveQuery({ query: JobCountQuery, variables: { filter } }, () => [changes.jobs()])
  useRefreshWhenOverdue(result)
  useRefreshAsDayMoves(result, view === 'upcoming')
  return result.data?.cronJobs.totalCount
}

export function JobList() {
  const { filter, orderBy, view } = useJobFilter()
  const upcoming = view === 'upcoming'
  const result = useLiveQuery(
    { query: JobListQuery, variables: { filter, orderBy, upcoming, ...usePage() } },
    ({ cronJobs: { nodes } }) => [
      changes.jobs(),
      // In this order, the fire of any job may bring it onto the page.
      orderBy === 'NEXT_FIRE' ? changes.fires() : changes.firesOf(nodes),
      nodes.some(({ target }) => target.__typename === 'WorkflowTarget') && changes.workflowRuns(),
    ],
  )
  useRefreshWhenOverdue(result)
  useRefreshAsDayMoves(result, upcoming)

  return (
    <section className="card job-list" aria-label="All jobs">
      <JobFilters hasRows={Boolean(result.data)} />
      <Loaded result={result}>
        {({ cronJobs }) => (
          <WithViewer>
            <Jobs {...cronJobs} />
          </WithViewer>
        )}
      </Loaded>
    </section>
  )
}

function Jobs({ nodes, pageInfo }: Data['cronJobs']) {
  const { filter, orderBy, view, clear } = useJobFilter()
  const selection = useSelection(filter, nodes)
  const { mayApprove } = useViewer()
  const count = useJobCount()
  const clearButton = (
    <button type="button" className="button" onClick={clear}>
      Clear filters
    </button>
  )
  return (
    <>
      {nodes.length === 0 ? (
        <Empty
          icon={SearchX}
          title={view ? 'No job that matches is due in the next 24 hours' : 'No jobs match'}
          action={clearButton}
        />
      ) : (
        <table className="table job-table">
          <thead>
            <tr>
              <th>
                <div className="job-name">
                  {mayApprove && (
                    <Tick
                      label="Select this page"
                      value={nodes.every(selection.has)}
                      onChange={(ticked) => selection.set(nodes, ticked)}
                    />
                  )}
                  Job
                </div>
              </th>
              <th>Status</th>
              <th>Next fire</th>
              <th>{nodes[0]?.forecast ? 'Next 24 hours' : 'Recent results'}</th>
              <th>Last fire</th>
            </tr>
          </thead>
          <tbody>
            {nodes.map((job) => (
              <JobRow key={job.lineageId} job={job} forecast={job.forecast}>
                {mayApprove && (
                  <Tick
                    label={`Select ${job.name}`}
                    value={selection.has(job)}
                    onChange={(ticked) => selection.set([job], ticked)}
                  />
                )}
              </JobRow>
            ))}
          </tbody>
        </table>
      )}
      <Pager
        pageInfo={pageInfo}
        summary={nodes.length > 0 && (count ? plural(count, 'job') : ' ')}
        byAge={orderBy === 'NEWEST'}
      />
      {mayApprove && <SelectionBar selection={selection} filter={filter} total={count} />}
    </>
  )
}

function Tick({ label, value, onChange }: { label: string; value: boolean; onChange: (ticked: boolean) => void }) {
  return (
    <label className="row-check">
      <input type="checkbox" aria-label={label} checked={value} onChange={({ target }) => onChange(target.checked)} />
    </label>
  )
}
