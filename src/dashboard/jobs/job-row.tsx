import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { outcomeOf } from '../fires/outcome.ts'
import { ResultStrip } from '../fires/result-strip.tsx'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { OwnerTag } from '../tenants/owner.tsx'
import { localTimes } from '../ui/format.ts'
import { Countdown, RelativeTime } from '../ui/time.tsx'
import { Forecast } from './forecast.tsx'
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

const LABELS_SHOWN = 6

/** `children` come before the name. */
type RowProps = { job: FragmentType<typeof RowFragment>; forecast?: number[]; children: ReactNode }

export function JobRow(props: RowProps) {
  const job = readFragment(RowFragment, props.job)
  const { icon: TargetIcon } = lookOf(job.target)
  const schedule = localTimes(job.schedule.description)
  const unshown = job.labels.slice(LABELS_SHOWN)
  const [last] = job.recentFires
  const look = last && outcomeOf(last)

  return (
    <tr>
      <td className="full">
        <div className="job-name">
          {props.children}
          <span className="target-icon" title={job.target.description}>
            <TargetIcon />
          </span>
          <div>
            <Link href={`/jobs/${job.id}`} className="row-link">
              {job.name}
            </Link>{' '}
            <OwnerTag job={job} />
            <div className="row-about">
              <span className="truncate" title={schedule}>
                {schedule}
              </span>
              <Labels labels={job.labels.slice(0, LABELS_SHOWN)} />
              {unshown.length > 0 && <small title={unshown.join(', ')}>+{unshown.length}</small>}
            </div>
          </div>
        </div>
      </td>
      <td className="lead">
        <JobStatus job={job} plain />
      </td>
      <td className="trailing" data-head="Next">
        {job.nextFireAt ? <Countdown to={job.nextFireAt} /> : <span className="muted">–</span>}
      </td>
      <td className="lead">{props.forecast ? <Forecast counts={props.forecast} /> : <ResultStrip job={job} />}</td>
      <td className="trailing" data-head="Last">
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
