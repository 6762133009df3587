import { Zap } from 'lucide-react'
import * as changes from '../api/changes.ts'
import { useLiveQuery } from '../api/live-query.ts'
import { useRefreshWhileOpen } from '../api/outdated.ts'
import { graphql } from '../generated/index.ts'
import { Pager, usePage } from '../ui/pager.tsx'
import { Empty, Loaded } from '../ui/states.tsx'
import { FireFilters, useFireFilter } from './fire-filters.tsx'
import { FireRow } from './fire-row.tsx'

const HistoryQuery = graphql(`
  query FireHistory($filter: FireFilter, $first: Int, $after: String, $last: Int, $before: String) {
    eventCursor
    fires(filter: $filter, first: $first, after: $after, last: $last, before: $before) {
      nodes { id status workflowRunId ...FireRow_fire }
      pageInfo { ...Pager_pageInfo }
    }
  }
`)

/** The fires of one job, across its replacements, or of all jobs. */
export function FireHistory({ jobId, showLateness = true }: { jobId?: string; showLateness?: boolean }) {
  const { filter, filtered, clear } = useFireFilter()
  const variables = { filter: { ...filter, cronJobId: jobId }, ...usePage() }
  const result = useLiveQuery({ query: HistoryQuery, variables }, ({ fires }) => [
    changes.fires({ cronJobIds: jobId ? [jobId] : null }),
    Boolean(filter.labels) && changes.jobs(),
    // A run that fails or is resumed makes no event of its fire.
    (filter.includeRuns || filter.troubled || fires.nodes.some((fire) => fire.workflowRunId)) && changes.workflowRuns(),
  ])
  useRefreshWhileOpen(
    result,
    result.data?.fires.nodes.some(({ status }) => status === 'RUNNING'),
  )

  return (
    <section className="card" aria-label="History">
      <FireFilters ofAllJobs={!jobId} />
      <Loaded result={result}>
        {({ fires }) => (
          <>
            {fires.nodes.length > 0 ? (
              <table className="table fire-table">
                <thead>
                  <tr>
                    <th>Scheduled for</th>
                    {!jobId && <th>Job</th>}
                    <th>Result</th>
                    <th className="grow">Details</th>
                    {showLateness && <th className="numeric">Late by</th>}
                    <th className="numeric">Took</th>
                  </tr>
                </thead>
                <tbody>
                  {fires.nodes.map((fire) => (
                    <FireRow key={fire.id} fire={fire} showJob={!jobId} showLateness={showLateness} />
                  ))}
                </tbody>
              </table>
            ) : filtered ? (
              <Empty
                icon={Zap}
                title="No fires match"
                action={
                  <button type="button" className="button" onClick={clear}>
                    Clear filters
                  </button>
                }
              />
            ) : (
              <Empty icon={Zap} title="No fires yet">
                Each occurrence will appear here as it happens.
              </Empty>
            )}
            <Pager pageInfo={fires.pageInfo} />
          </>
        )}
      </Loaded>
    </section>
  )
}
