import { useSteadyQuery } from '../api/live-query.ts'
import { graphql } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'

const AnyTenantQuery = graphql(`
  query AnyTenant { tenants(first: 1) { nodes { id } } }
`)

/** An empty list names no type, so the cache must be told which mutations outdate it. */
export const aboutTenants = { additionalTypenames: ['Tenant'] }

/** Whether to speak of tenants at all: only to the service's people, and only once there is one. */
export function useAnyTenants() {
  const { ofService } = useViewer()
  const { data } = useSteadyQuery({ query: AnyTenantQuery, context: aboutTenants, pause: !ofService })
  return Boolean(data?.tenants.nodes.length)
}
