import type { Pool } from '../model.ts'

/** The limits on a task that waits in line. */
export interface InLine {
  /** False while it waits for the time of its next try. */
  isDue: boolean
  pool: Pool | null
  /** Its tenant's maxRunning. */
  ofTenant: number | null
}

/** What a task in line waits for, and how to shorten the wait. */
export function placeAwaited(inLine?: InLine | null): { what: string; hint: string } | null {
  if (!inLine?.isDue) return null
  const { pool, ofTenant } = inLine
  const tenants = ofTenant && `room under its tenant's maxRunning of ${ofTenant}`
  if (!pool) return tenants ? { what: tenants, hint: "Have an admin raise the tenant's maxRunning." } : null
  const { name, maxRunning, maxPerSecond } = pool
  const limits = [maxRunning && `runs ${maxRunning} at once`, maxPerSecond && `starts ${maxPerSecond} a second`]
  return {
    what: `its turn in the pool “${name}”, which ${limits.filter(Boolean).join(' and ')}${tenants ? `, and for ${tenants}` : ''}`,
    hint: "Raise the pool's limits, or stop what holds its places for too long.",
  }
}
