import './tenants.css'
import { SearchX } from 'lucide-react'
import { useState } from 'react'
import { Link } from 'wouter'
import { useSteadyQuery } from '../api/live-query.ts'
import type { TenantsQuery as Data } from '../generated/graphql.ts'
import { graphql, readFragment } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { useDebounced } from '../ui/debounce.ts'
import { number, plural } from '../ui/format.ts'
import { Page } from '../ui/page.tsx'
import { Pager, usePage } from '../ui/pager.tsx'
import { SearchBox } from '../ui/search-box.tsx'
import { Empty, Loaded, NotFound } from '../ui/states.tsx'
import { RelativeTime } from '../ui/time.tsx'
import { useUrlState } from '../ui/url-state.ts'
import { aboutTenants } from './any-tenants.ts'
import { QuotaDialog } from './quotas.tsx'
import { lostOf, PeriodChoice, runTimeOf, UsageFragment, useSince, useUsageQuery } from './usage.tsx'

const TenantsQuery = graphql(`
  query Tenants($search: String, $since: DateTime, $first: Int, $after: String, $last: Int, $before: String) {
    eventCursor
    tenants(search: $search, first: $first, after: $after, last: $last, before: $before) {
      nodes { id key liveJobs maxLiveJobs createdAt usage(since: $since) { ...Usage_usage } }
      totalCount
      pageInfo { ...Pager_pageInfo }
    }
  }
`)

const DefaultsQuery = graphql(`
  query TenantDefaults {
    tenantDefaults { maxLiveJobs minIntervalSeconds maxFiresPerHour maxRunning allowedTargets }
  }
`)

export function TenantsPage() {
  const { ofService, isAdmin } = useViewer()
  const url = useUrlState()
  const search = useDebounced(url.get('search').trim())
  const variables = { search, since: useSince(), ...usePage() }
  const result = useUsageQuery({ query: TenantsQuery, variables, context: aboutTenants, pause: !ofService })
  if (!ofService) return <NotFound what="page" />

  return (
    <Page
      title="Tenants"
      subtitle="Your users, each with its own jobs and quotas."
      actions={isAdmin && <DefaultsButton onClose={result.refresh} />}
    >
      <section className="card" aria-label="All tenants">
        <div className="toolbar">
          <SearchBox label="Search tenants" placeholder="Search by key" />
          <PeriodChoice />
        </div>
        <Loaded result={result}>
          {({ tenants: { nodes, totalCount, pageInfo } }) => (
            <>
              {nodes.length > 0 ? <TenantTable tenants={nodes} /> : <Empty icon={SearchX} title="No tenants match" />}
              <Pager pageInfo={pageInfo} summary={totalCount > 0 && plural(totalCount, 'tenant')} />
            </>
          )}
        </Loaded>
      </section>
    </Page>
  )
}

function DefaultsButton({ onClose }: { onClose: () => void }) {
  const quotas = useSteadyQuery({ query: DefaultsQuery }).data?.tenantDefaults
  const [editing, setEditing] = useState(false)
  function close() {
    setEditing(false)
    onClose()
  }
  return (
    <>
      <button type="button" className="button" disabled={!quotas} onClick={() => setEditing(true)}>
        Default quotas
      </button>
      {editing && quotas && <QuotaDialog quotas={quotas} onClose={close} />}
    </>
  )
}

function TenantTable({ tenants }: { tenants: Data['tenants']['nodes'] }) {
  return (
    <table className="table tenant-table">
      <thead>
        <tr>
          <th className="grow">Key</th>
          {['Live jobs', 'Fires', 'Lost', 'Run time', 'Created'].map((title) => (
            <th key={title} className="numeric">
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {tenants.map(({ id, key, liveJobs, maxLiveJobs, createdAt, ...tenant }) => {
          const usage = readFragment(UsageFragment, tenant.usage)
          return (
            <tr key={id}>
              <td className="grow lead">
                <Link href={`/tenants/${id}`} className="row-link truncate">
                  {key}
                </Link>
              </td>
              <td className="numeric trailing" data-unit="jobs">
                {number(liveJobs ?? 0)} <span className="muted">of {number(maxLiveJobs)}</span>
              </td>
              <td className="numeric lead" data-unit="fired">
                {usage && number(usage.fires)}
              </td>
              <td className="numeric trailing" data-unit="lost">
                {usage && number(lostOf(usage))}
              </td>
              <td className="numeric muted wide-only">{usage && runTimeOf(usage)}</td>
              <td className="numeric muted wide-only">
                <RelativeTime at={createdAt} />
              </td>
            </tr>
          )
        })}
      </tbody>
    </table>
  )
}
