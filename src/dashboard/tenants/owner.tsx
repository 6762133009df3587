// Whose a job is, for those who see the jobs of all tenants side by side.
import './tenants.css'
import { Building2 } from 'lucide-react'
import { use } from 'react'
import { Link } from 'wouter'
import { chooseTenant } from '../api/tenant.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { ViewerContext } from '../shell/viewer.ts'
import { Page } from '../ui/page.tsx'
import { Empty } from '../ui/states.tsx'

const OwnerFragment = graphql(`
  fragment Owner_job on CronJob { tenant { id key } }
`)

type Owned = FragmentType<typeof OwnerFragment>

/** The job's tenant, unless the viewer works in it. */
export function useOtherOwner(job: Owned | null | undefined) {
  const viewer = use(ViewerContext)
  return viewer && !viewer.tenant ? readFragment(OwnerFragment, job)?.tenant : null
}

export function OwnerTag({ job }: { job: Owned }) {
  const tenant = useOtherOwner(job)
  if (!tenant) return null
  return (
    <Link href={`/tenants/${tenant.id}`} className="tag owner" title={`Tenant ${tenant.key}`}>
      <Building2 role="img" aria-label="Tenant" />
      <span className="truncate">{tenant.key}</span>
    </Link>
  )
}

/** A job's editor offers the agents, workflows and calendars of the place where the viewer works. */
export function EnterToEdit({ tenantKey, what = 'job' }: { tenantKey: string; what?: string }) {
  const enter = (
    <button type="button" className="button primary" onClick={() => chooseTenant(tenantKey)}>
      Work in this tenant
    </button>
  )
  return (
    <Page title={`Edit ${what}`} trail={[{ href: '/', label: 'Jobs' }]}>
      <div className="card">
        <Empty icon={Building2} title={`This ${what} belongs to ${tenantKey}`} action={enter}>
          It is edited inside its tenant, with that tenant’s agents and quotas.
        </Empty>
      </div>
    </Page>
  )
}
