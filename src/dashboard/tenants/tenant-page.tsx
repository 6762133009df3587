import { useState } from 'react'
import { useLocation } from 'wouter'
import { chooseTenant } from '../api/tenant.ts'
import type { Usage_UsageFragment as Usage } from '../generated/graphql.ts'
import { graphql, readFragment } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { number } from '../ui/format.ts'
import { Card, Page } from '../ui/page.tsx'
import { Stat } from '../ui/stat.tsx'
import { Loaded, NotFound } from '../ui/states.tsx'
import { DeleteTenant } from './delete-tenant.tsx'
import { QuotaDialog, QuotaFacts } from './quotas.tsx'
import { lostOf, PeriodChoice, runTimeOf, UsageFragment, useSince, useUsageQuery } from './usage.tsx'

const TenantQuery = graphql(`
  query TenantPage($id: ID!, $since: DateTime) {
    eventCursor
    node(id: $id) {
      __typename
      ... on Tenant {
        id
        key
        liveJobs
        maxLiveJobs
        minIntervalSeconds
        maxFiresPerHour
        maxRunning
        allowedTargets
        usage(since: $since) { ...Usage_usage }
      }
    }
  }
`)

/** What a tenant's own people see of it. */
export function UsagePage() {
  const { tenant } = useViewer()
  return tenant ? <TenantPage id={tenant.id} /> : <NotFound what="page" />
}

export function TenantPage({ id }: { id: string }) {
  const { ofService, isAdmin } = useViewer()
  const [, navigate] = useLocation()
  const [editing, setEditing] = useState(false)
  const result = useUsageQuery({ query: TenantQuery, variables: { id, since: useSince() } })

  function enter(key: string) {
    navigate('/')
    chooseTenant(key)
  }

  const change = (
    <button type="button" className="button small" onClick={() => setEditing(true)}>
      Change
    </button>
  )
  return (
    <Loaded result={result}>
      {({ node: tenant }) => {
        if (tenant?.__typename !== 'Tenant') return <NotFound what="page" />
        const usage = readFragment(UsageFragment, tenant.usage)
        const actions = (
          <>
            <PeriodChoice />
            {isAdmin && <DeleteTenant tenantKey={tenant.key} />}
            {ofService && (
              <button type="button" className="button primary" onClick={() => enter(tenant.key)}>
                Work in this tenant
              </button>
            )}
          </>
        )
        return (
          <Page
            title={ofService ? tenant.key : 'Usage'}
            trail={ofService ? [{ href: '/tenants', label: 'Tenants' }] : undefined}
            actions={actions}
          >
            {usage && <UsageStats usage={usage} liveJobs={tenant.liveJobs ?? 0} most={tenant.maxLiveJobs} />}
            <Card title="Quotas" aside={isAdmin && change}>
              <QuotaFacts quotas={tenant} />
            </Card>
            {editing && <QuotaDialog quotas={tenant} tenantKey={tenant.key} onClose={() => setEditing(false)} />}
          </Page>
        )
      }}
    </Loaded>
  )
}

function UsageStats({ usage, liveJobs, most }: { usage: Usage; liveJobs: number; most: number }) {
  const lost = lostOf(usage)
  return (
    <dl className="card stats">
      <Stat
        label="Live jobs"
        tone={liveJobs >= most ? 'warning' : undefined}
        value={number(liveJobs)}
        note={`Of ${number(most)} allowed`}
      />
      <Stat
        label="Fires"
        value={number(usage.fires)}
        note={`${number(usage.success)} succeeded, ${number(usage.skipped)} skipped`}
      />
      <Stat
        label="Lost"
        tone={lost > 0 ? 'danger' : undefined}
        value={number(lost)}
        note="Failed, timed out, unknown"
      />
      <Stat label="Run time" value={runTimeOf(usage)} note="From start to result" />
    </dl>
  )
}
