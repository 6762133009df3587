/** Names the tasks that wait for the same limits: those of their tenant and, if they have one, of their pool. */
export const lineOf = (tenantId: string | null, pool: string | null): string =>
  `${tenantId ?? ''}/${pool?.toLowerCase() ?? ''}`
