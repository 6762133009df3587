import {
  CalendarOff,
  Check,
  CircleStop,
  Copy,
  Hand,
  History,
  KeyRound,
  type LucideIcon,
  Pause,
  Pencil,
  Play,
  Plus,
  SkipForward,
  X,
} from 'lucide-react'
import * as changes from '../api/changes.ts'
import { useLiveQuery } from '../api/live-query.ts'
import type { AuditAction } from '../generated/graphql.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { FeedItem } from '../ui/feed-item.tsx'
import { dayAndTime, localTimes } from '../ui/format.ts'
import { Pager, usePage } from '../ui/pager.tsx'
import { Empty, Loaded } from '../ui/states.tsx'
import { Time } from '../ui/time.tsx'
import { DefinitionFragment } from './definition.ts'
import { Diff } from './diff.tsx'

const ChangesQuery = graphql(`
  query JobChanges($id: ID!, $first: Int, $after: String, $last: Int, $before: String) {
    eventCursor
    cronJob(id: $id) {
      auditLog(first: $first, after: $after, last: $last, before: $before) {
        nodes { id ...Change_entry }
        pageInfo { ...Pager_pageInfo }
      }
    }
  }
`)

const EntryFragment = graphql(`
  fragment Change_entry on AuditEntry {
    action
    summary
    createdAt
    principal { id name }
    cronJob { changedFields ...Definition_job replaces { ...Definition_job } }
  }
`)

const ICONS: Record<AuditAction, LucideIcon> = {
  CREATE: Plus,
  UPDATE: Pencil,
  DUPLICATE: Copy,
  PAUSE: Pause,
  RESUME: Play,
  SET_GRANT: KeyRound,
  SKIP: SkipForward,
  CALENDAR: CalendarOff,
  STOP_BACKFILL: CircleStop,
  REQUEST: Hand,
  APPROVE: Check,
  REJECT: X,
}

/** Who did what to a job, across its replacements. */
export function JobChanges({ id }: { id: string }) {
  const result = useLiveQuery({ query: ChangesQuery, variables: { id, ...usePage() } }, () => [
    changes.jobs([id]),
    changes.confirmations,
  ])
  return (
    <section className="card" aria-label="Changes">
      <Loaded result={result}>
        {({ cronJob }) =>
          cronJob?.auditLog.nodes.length ? (
            <>
              <ul className="feed">
                {cronJob.auditLog.nodes.map((entry) => (
                  <Change key={entry.id} entry={entry} />
                ))}
              </ul>
              <Pager pageInfo={cronJob.auditLog.pageInfo} />
            </>
          ) : (
            <Empty icon={History} title="No changes are on record" />
          )
        }
      </Loaded>
    </section>
  )
}

function Change({ entry }: { entry: FragmentType<typeof EntryFragment> }) {
  const { action, summary, createdAt, principal, cronJob } = readFragment(EntryFragment, entry)
  const replaced = action === 'UPDATE' && cronJob.replaces
  return (
    <FeedItem icon={ICONS[action]}>
      <strong>{replaced ? 'Edited' : localTimes(summary)}</strong>
      <small>
        {principal?.name ?? 'cronfire'} · <Time at={createdAt} format={dayAndTime} />
      </small>
      {replaced && (
        <Diff
          before={readFragment(DefinitionFragment, replaced)}
          after={readFragment(DefinitionFragment, cronJob)}
          changedFields={cronJob.changedFields}
        />
      )}
    </FeedItem>
  )
}
