import './backfill.css'
import { Check, CircleAlert, CircleStop, History } from 'lucide-react'
import { useState } from 'react'
import { useAction } from '../api/action.ts'
import type { Change } from '../api/changes.ts'
import { useLiveQuery } from '../api/live-query.ts'
import type { BackfillStatus, BackfillsQuery as Data } from '../generated/graphql.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { Badge, type Look } from '../ui/badge.tsx'
import { ConfirmButton } from '../ui/confirm-button.tsx'
import { fullTime, number } from '../ui/format.ts'
import { RelativeTime } from '../ui/time.tsx'

const BackfillsQuery = graphql(`
  query Backfills($id: ID!) {
    eventCursor
    backfills(cronJobId: $id, first: 10) { nodes { id status ...Progress_backfill } }
  }
`)

const ProgressFragment = graphql(`
  fragment Progress_backfill on Backfill {
    id status note from until total succeeded failed skipped running createdAt
  }
`)

const BackfillChanged = graphql(`
  subscription BackfillChanged($id: ID!, $after: String!) {
    backfillChanged(cronJobIds: [$id], after: $after) { cursor }
  }
`)

const StopBackfill = graphql(`
  mutation StopBackfill($id: ID!) {
    payload: stopBackfill(input: { id: $id }) { backfill { id } userErrors { message } }
  }
`)

const STATUSES: Record<BackfillStatus, Look> = {
  RUNNING: { label: 'Running', tone: 'active', icon: History },
  COMPLETED: { label: 'Completed', tone: 'success', icon: Check },
  STOPPED: { label: 'Stopped', tone: 'neutral', icon: CircleStop },
}
const WITH_LOSSES: Look = { label: 'Ended with losses', tone: 'danger', icon: CircleAlert }

/** A job's newest backfills. Those that had ended when the page opened are past; any other keeps its place to the end. */
export function useBackfills(id: string) {
  const changed: Change = (client, after) => client.subscription(BackfillChanged, { id, after })
  const nodes = useLiveQuery({ query: BackfillsQuery, variables: { id } }, () => [changed]).data?.backfills.nodes
  const [pastIds, setPastIds] = useState<string[]>()
  if (nodes && !pastIds) setPastIds(nodes.filter(({ status }) => status !== 'RUNNING').map(({ id }) => id))
  const { current = [], past = [] } = Object.groupBy(nodes ?? [], ({ id }) =>
    pastIds?.includes(id) ? 'past' : 'current',
  )
  return { current, past, loaded: Boolean(nodes) }
}

export function Backfills({
  backfills,
  mayStop = false,
}: {
  backfills: Data['backfills']['nodes']
  mayStop?: boolean
}) {
  return (
    <ul className="backfills">
      {backfills.map((backfill) => (
        <Progress key={backfill.id} backfill={backfill} mayStop={mayStop} />
      ))}
    </ul>
  )
}

function Progress({ backfill, mayStop }: { backfill: FragmentType<typeof ProgressFragment>; mayStop: boolean }) {
  const { id, status, note, from, until, total, createdAt, ...counted } = readFragment(ProgressFragment, backfill)
  const { succeeded, failed, skipped, running } = counted
  const stop = useAction(StopBackfill)
  const parts = Object.entries({ succeeded, failed, skipped, running }).filter(([, count]) => count > 0)
  const ended = succeeded + failed + skipped
  return (
    <li>
      <div className="backfill-head">
        <Badge look={status === 'COMPLETED' && failed > 0 ? WITH_LOSSES : STATUSES[status]} />
        <strong>
          {number(ended)} of {number(total)}
        </strong>
        <span className="muted">{parts.map(([name, count]) => `${number(count)} ${name}`).join(', ')}</span>
        {mayStop && (
          <ConfirmButton
            label="Stop"
            title="Stop the backfill?"
            disabled={status !== 'RUNNING'}
            action={stop}
            variables={{ id }}
          >
            No more of its fires are made, and those under way finish. To go on later, ask for the same span again.
          </ConfirmButton>
        )}
      </div>
      <div
        className="backfill-bar"
        role="progressbar"
        aria-label="Fires that have ended"
        aria-valuenow={ended}
        aria-valuemax={total}
      >
        {parts.map(([name, count]) => (
          <span key={name} data-part={name} style={{ width: `${(100 * count) / total}%` }} />
        ))}
      </div>
      <small>
        {fullTime(from)} up to {fullTime(until)}, started <RelativeTime at={createdAt} />. {note}
      </small>
    </li>
  )
}
