import { Link } from 'wouter'
import { outcomeOf } from '../fires/outcome.ts'
import { ResultStrip } from '../fires/result-strip.tsx'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { OwnerTag } from '../tenants/owner.tsx'
import { localTimes } from '../ui/format.ts'
import { Countdown, RelativeTime } from '../ui/time.tsx'
import { JobStatus } from './job-status.tsx'
import { Labels } from './labels.tsx'
import { lookOf } from './target-kinds.ts'

const RowFragment = graphql(`
  fragment JobRow_job on CronJob {
    id
    name
    labels
    nextFireAt
    schedule { description }
    target { __typename description }
    recentFires { id scheduledFor ...Outcome_fire }
    ...JobStatus_job
    ...Owner_job
    ...ResultStrip_job
  }
`)

export function JobRow(props: { job: FragmentType<typeof RowFragment> }) {
  const job = readFragment(RowFragment, props.job)
  const { icon: TargetIcon } = lookOf(job.target)
  const schedule = localTimes(job.schedule.description)
  const [last] = job.recentFires
  const look = last && outcomeOf(last)

  return (
    <tr>
      <td className="lead">
        <div className="inline">
          <span className="target-icon" title={job.target.description}>
            <TargetIcon />
          </span>
          <Link href={`/jobs/${job.id}`} className="row-link truncate">
            {job.name}
          </Link>
          <OwnerTag job={job} />
          <span className="row-labels wide-only">
            <Labels labels={job.labels} />
          </span>
        </div>
      </td>
      <td className="trailing">
        <JobStatus job={job} plain />
      </td>
      <td className="lead muted">
        <span className="truncate" title={schedule}>
          {schedule}
        </span>
      </td>
      <td className="trailing">
        {job.nextFireAt ? <Countdown to={job.nextFireAt} /> : <span className="muted">–</span>}
      </td>
      <td className="lead">
        <ResultStrip job={job} />
      </td>
      <td className="trailing">
        {last && look ? (
          <Link href={`/fires/${last.id}`} className="last-fire inline" title={look.label}>
            <look.icon data-tone={look.tone} role="img" aria-label={look.label} />
            <RelativeTime at={last.scheduledFor} />
          </Link>
        ) : (
          <span className="muted">Never</span>
        )}
      </td>
    </tr>
  )
}
