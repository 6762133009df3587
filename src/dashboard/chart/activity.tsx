import * as changes from '../api/changes.ts'
import { useLiveQuery } from '../api/live-query.ts'
import { graphql } from '../generated/index.ts'
import { Card } from '../ui/page.tsx'
import { Loaded } from '../ui/states.tsx'
import { Chart } from './chart.tsx'
import { RangeChoice, useRange } from './range.tsx'
import { chartTitle, type Measure } from './series.ts'

const ActivityQuery = graphql(`
  query Activity($all: Boolean!, $jobId: ID!, $since: DateTime!, $bucketSeconds: Int!) {
    eventCursor
    statistics(since: $since, bucketSeconds: $bucketSeconds) @include(if: $all) { ...Chart_statistics }
    cronJob(id: $jobId) @skip(if: $all) {
      id
      statistics(since: $since, bucketSeconds: $bucketSeconds) { ...Chart_statistics }
    }
  }
`)

/** One more fire hardly moves a bar. */
const REST_MS = 2000

/** The chart of one job, or of all jobs. */
export function Activity({ jobId, measure = 'lateness' }: { jobId?: string; measure?: Measure }) {
  const variables = { all: !jobId, jobId: jobId ?? '', ...useRange().window }
  const result = useLiveQuery(
    { query: ActivityQuery, variables },
    () => [changes.fires({ cronJobIds: jobId ? [jobId] : null }), changes.notifications],
    REST_MS,
  )
  return (
    <Card title={chartTitle(measure)} aside={<RangeChoice />}>
      <div className="chart-frame">
        <Loaded result={result}>
          {({ cronJob, statistics = cronJob?.statistics }) =>
            statistics && <Chart statistics={statistics} measure={measure} />
          }
        </Loaded>
      </div>
    </Card>
  )
}
