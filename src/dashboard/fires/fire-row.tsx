import { Link } from 'wouter'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { OwnerTag } from '../tenants/owner.tsx'
import { Badge } from '../ui/badge.tsx'
import { between, dayAndTime, duration, words } from '../ui/format.ts'
import { Time } from '../ui/time.tsx'
import { outcomeOf } from './outcome.ts'

const RowFragment = graphql(`
  fragment FireRow_fire on Fire {
    id
    scheduledFor
    manual
    origin
    latenessMs
    startedAt
    finishedAt
    cronJob { id name ...Owner_job }
    delivery { attempts lastError }
    result { reason summary }
    workflowRun { id status }
    ...Outcome_fire
  }
`)

const TAGS: Record<string, string> = { BACKFILL: 'backfill', PING: 'off schedule' }

export function FireRow(props: { fire: FragmentType<typeof RowFragment>; showJob: boolean; showLateness: boolean }) {
  const fire = readFragment(RowFragment, props.fire)
  const { result, delivery, workflowRun, startedAt, finishedAt } = fire
  const details = workflowRun
    ? `Workflow run ${words(workflowRun.status).toLowerCase()}`
    : (result?.summary ?? (result?.reason ? words(result.reason) : delivery.lastError))

  return (
    <tr>
      <td className="lead">
        <Link href={`/fires/${fire.id}`} className="row-link">
          <Time at={fire.scheduledFor} format={dayAndTime} />
        </Link>
      </td>
      {props.showJob && (
        <td className="full">
          <div className="inline">
            <Link href={`/jobs/${fire.cronJob.id}`} className="truncate name">
              {fire.cronJob.name}
            </Link>
            <OwnerTag job={fire.cronJob} />
          </div>
        </td>
      )}
      <td className="trailing">
        <Badge look={outcomeOf(fire)} />
      </td>
      <td className="grow full muted">
        <div className="inline">
          {fire.manual && <span className="tag">{TAGS[fire.origin] ?? 'manual'}</span>}
          {delivery.attempts > 1 && <span className="tag">{delivery.attempts} attempts</span>}
          <span className="truncate">{details}</span>
        </div>
      </td>
      {props.showLateness && (
        <td className="numeric muted wide-only">{fire.latenessMs == null ? '–' : duration(fire.latenessMs)}</td>
      )}
      <td className="numeric muted wide-only">{startedAt && finishedAt ? between(startedAt, finishedAt) : '–'}</td>
    </tr>
  )
}
