import { Inbox } from 'lucide-react'
import * as changes from '../api/changes.ts'
import { useLiveQuery } from '../api/live-query.ts'
import type { ConfirmationStatus, ConfirmationsQuery as Data } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { number } from '../ui/format.ts'
import { useRowsInPlace } from '../ui/in-place.ts'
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

const DepartedQuery = graphql(`
  query DepartedConfirmation($id: ID!) {
    eventCursor
    confirmation(id: $id) { id status ...ConfirmationItem_confirmation }
  }
`)

type List = Data['confirmations']

const useConfirmations = (status: ConfirmationStatus[]) =>
  useLiveQuery({ query: ConfirmationsQuery, variables: { status, ...usePage() } }, () => [changes.confirmations])

const none = (title: string) => (
  <Empty icon={Inbox} title={title}>
    When an agent wants to run or cancel a job, a person decides here.
  </Empty>
)

export function Decided() {
  return (
    <Loaded result={useConfirmations(['APPROVED', 'REJECTED', 'EXPIRED', 'OBSOLETE'])}>
      {({ confirmations: { nodes, pageInfo } }) => (
        <>
          {nodes.length === 0 && none('Nothing has been decided yet')}
          <ul className="feed">
            {nodes.map((confirmation) => (
              <ConfirmationItem key={confirmation.id} confirmation={confirmation} />
            ))}
          </ul>
          <Pager pageInfo={pageInfo} />
        </>
      )}
    </Loaded>
  )
}

export function Waiting() {
  return <Loaded result={useConfirmations(['PENDING'])}>{({ confirmations }) => <Queue {...confirmations} />}</Loaded>
}

/** Oldest first, under the pager: a new request joins at the end, where there was nothing to click. */
function Queue({ nodes, pageInfo }: List) {
  const rows = useRowsInPlace(nodes, (rows) => rows.toReversed())
  if (rows.length === 0)
    return (
      <>
        {none('Nothing is waiting')}
        <Pager pageInfo={pageInfo} />
      </>
    )
  return (
    <div className="queue">
      <Pager pageInfo={pageInfo} summary={`${number(nodes.length)} waiting on this page`} />
      <ul className="feed">
        {rows.map(({ row, gone }) => (
          <Request key={row.id} listed={row} gone={gone} />
        ))}
      </ul>
    </div>
  )
}

/** A request that has left the list is read by itself: it was decided, or newer ones pushed it to the next page. */
function Request({ listed, gone }: { listed: List['nodes'][number]; gone: boolean }) {
  const { data } = useLiveQuery(
    { query: DepartedQuery, variables: { id: listed.id }, pause: !gone },
    ({ confirmation }) => [gone && confirmation?.status === 'PENDING' && changes.confirmations],
  )
  return <ConfirmationItem confirmation={(gone && data?.confirmation) || listed} inQueue />
}
