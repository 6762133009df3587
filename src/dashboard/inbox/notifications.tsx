import { Bell, CirclePause, Hourglass } from 'lucide-react'
import { Link } from 'wouter'
import * as changes from '../api/changes.ts'
import { useLiveQuery } from '../api/live-query.ts'
import { OUTCOMES } from '../fires/outcome.ts'
import type { NotificationKind } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { OwnerTag } from '../tenants/owner.tsx'
import type { Look } from '../ui/badge.tsx'
import { FeedItem } from '../ui/feed-item.tsx'
import { localTimes } from '../ui/format.ts'
import { Pager, usePage } from '../ui/pager.tsx'
import { Empty, Loaded } from '../ui/states.tsx'
import { RelativeTime } from '../ui/time.tsx'

const NotificationsQuery = graphql(`
  query Notifications($first: Int, $after: String, $last: Int, $before: String) {
    eventCursor
    notifications(first: $first, after: $after, last: $last, before: $before) {
      nodes { id kind summary createdAt cronJob { id name ...Owner_job } fire { id } }
      pageInfo { ...Pager_pageInfo }
    }
  }
`)

const KINDS: Record<NotificationKind, Look> = {
  LOSS: { ...OUTCOMES.FAILED, label: 'Lost a run' },
  SKIP: OUTCOMES.SKIPPED,
  AUTO_PAUSE: { label: 'Paused automatically', tone: 'warning', icon: CirclePause },
  OVERRUN: { label: 'Long run', tone: 'warning', icon: Hourglass },
  RECOVERY: { ...OUTCOMES.SUCCESS, label: 'Recovered' },
}

/** A summary opens with the name that its job had then, which the heading gives unless it has changed. */
const withoutName = (summary: string, name: string) =>
  summary.startsWith(`${name}: `)
    ? summary.slice(name.length + 2).replace(/^./, (first) => first.toUpperCase())
    : summary

export function Notifications() {
  const result = useLiveQuery({ query: NotificationsQuery, variables: usePage() }, () => [changes.notifications])
  return (
    <Loaded result={result}>
      {({ notifications: { nodes, pageInfo } }) => (
        <>
          {nodes.length === 0 && (
            <Empty icon={Bell} title="No notifications">
              Lost runs, long runs, skips and automatic pauses are reported here.
            </Empty>
          )}
          <ul className="feed">
            {nodes.map(({ id, kind, summary, createdAt, cronJob, fire }) => (
              <FeedItem
                key={id}
                icon={KINDS[kind].icon}
                tone={KINDS[kind].tone}
                aside={<RelativeTime at={createdAt} />}
              >
                <strong>
                  {KINDS[kind].label}: <Link href={`/jobs/${cronJob.id}`}>{cronJob.name}</Link>{' '}
                  <OwnerTag job={cronJob} />
                </strong>
                <p>
                  <Link href={fire ? `/fires/${fire.id}` : `/jobs/${cronJob.id}`}>
                    {localTimes(withoutName(summary, cronJob.name))}
                  </Link>
                </p>
              </FeedItem>
            ))}
          </ul>
          <Pager pageInfo={pageInfo} />
        </>
      )}
    </Loaded>
  )
}
