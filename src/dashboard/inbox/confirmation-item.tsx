import { Check, CircleSlash, Clock, Hourglass, X } from 'lucide-react'
import { Link } from 'wouter'
import { useAction } from '../api/action.ts'
import type { ConfirmationStatus } from '../generated/graphql.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { OwnerTag } from '../tenants/owner.tsx'
import { Badge, type Look } from '../ui/badge.tsx'
import { ButtonsOrOutcome } from '../ui/buttons-or-outcome.tsx'
import { RefusalDialog } from '../ui/dialog.tsx'
import { FeedItem } from '../ui/feed-item.tsx'
import { localTimes } from '../ui/format.ts'
import { RelativeTime } from '../ui/time.tsx'
import { Approve, GATED_ACTIONS, Reject } from './decisions.ts'

const ItemFragment = graphql(`
  fragment ConfirmationItem_confirmation on Confirmation {
    id
    action
    status
    summary
    reason
    obstacle
    createdAt
    expiresAt
    cronJob { id name ...Owner_job }
    fire { id }
    requestedBy { id name }
    decidedBy { id name }
  }
`)

const STATUSES: Record<ConfirmationStatus, Look> = {
  PENDING: { label: 'Waiting', tone: 'warning', icon: Hourglass },
  APPROVED: { label: 'Approved', tone: 'success', icon: Check },
  REJECTED: { label: 'Rejected', tone: 'neutral', icon: X },
  EXPIRED: { label: 'Expired', tone: 'neutral', icon: Clock },
  OBSOLETE: { label: 'Obsolete', tone: 'neutral', icon: CircleSlash },
}

/** In the queue, a row is as tall after its decision as before. */
export function ConfirmationItem(props: { confirmation: FragmentType<typeof ItemFragment>; inQueue?: boolean }) {
  const { id, action, status, cronJob, fire, ...confirmation } = readFragment(ItemFragment, props.confirmation)
  const { label, icon, ends } = GATED_ACTIONS[action]
  const obstacle = confirmation.obstacle ? localTimes(confirmation.obstacle) : undefined
  const { mayApprove } = useViewer()
  const approve = useAction(Approve)
  const reject = useAction(Reject)
  const busy = approve.busy || reject.busy

  const buttons = (
    <ButtonsOrOutcome outcome={status !== 'PENDING' && STATUSES[status]}>
      <button type="button" className="button" disabled={busy} onClick={() => reject.run({ id })}>
        Reject
      </button>
      <button type="button" className="button primary" disabled={busy} onClick={() => approve.run({ id })}>
        Approve
      </button>
    </ButtonsOrOutcome>
  )

  return (
    <FeedItem
      icon={icon}
      tone={ends ? 'danger' : 'active'}
      aside={props.inQueue && mayApprove ? buttons : <Badge look={STATUSES[status]} />}
    >
      <strong>
        {label}: <Link href={`/jobs/${cronJob.id}`}>{cronJob.name}</Link> <OwnerTag job={cronJob} />
      </strong>
      <p>{localTimes(confirmation.summary)}</p>
      {confirmation.reason && <blockquote>{confirmation.reason}</blockquote>}
      <small>
        Asked by {confirmation.requestedBy.name} <RelativeTime at={confirmation.createdAt} />
      </small>
      <small className={props.inQueue ? 'truncate' : undefined} title={obstacle}>
        {obstacle ? (
          obstacle
        ) : confirmation.decidedBy ? (
          `Decided by ${confirmation.decidedBy.name}`
        ) : (
          <>
            {status === 'EXPIRED' ? 'Expired' : 'Expires'} <RelativeTime at={confirmation.expiresAt} />
          </>
        )}
        {fire && (
          <>
            {' '}
            · <Link href={`/fires/${fire.id}`}>see the fire</Link>
          </>
        )}
      </small>
      <RefusalDialog action={approve} />
      <RefusalDialog action={reject} />
    </FeedItem>
  )
}
