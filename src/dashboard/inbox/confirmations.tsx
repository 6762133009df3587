import { Inbox } from 'lucide-react'
import * as changes from '../api/changes.ts'
import { useLiveQuery } from '../api/live-query.ts'
import type { ConfirmationStatus } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { Pager, usePage } from '../ui/pager.tsx'
import { Empty, Loaded } from '../ui/states.tsx'
import { ConfirmationItem } from './confirmation-item.tsx'

const ConfirmationsQuery = graphql(`
  query Confirmations($status: [ConfirmationStatus!], $first: Int, $after: String, $last: Int, $before: String) {
    eventCursor
    confirmations(status: $status, first: $first, after: $after, last: $last, before: $before) {
      nodes { id ...ConfirmationItem_confirmation }
      pageInfo { ...Pager_pageInfo }
    }
  }
`)

export function Confirmations({ waiting }: { waiting: boolean }) {
  const status: ConfirmationStatus[] = waiting ? ['PENDING'] : ['APPROVED', 'REJECTED', 'EXPIRED']
  const result = useLiveQuery({ query: ConfirmationsQuery, variables: { status, ...usePage() } }, () => [
    changes.confirmations,
  ])

  return (
    <Loaded result={result}>
      {({ confirmations: { nodes, pageInfo } }) => (
        <>
          {nodes.length === 0 && (
            <Empty icon={Inbox} title={waiting ? 'Nothing is waiting' : 'Nothing has been decided yet'}>
              When an agent wants to run or cancel a job, a person decides here.
            </Empty>
          )}
          <ul className="feed">
            {/* New requests join at the end, so that none slides under a pointer that is about to approve. */}
            {(waiting ? nodes.toReversed() : nodes).map((confirmation) => (
              <ConfirmationItem key={confirmation.id} confirmation={confirmation} />
            ))}
          </ul>
          <Pager pageInfo={pageInfo} />
        </>
      )}
    </Loaded>
  )
}
