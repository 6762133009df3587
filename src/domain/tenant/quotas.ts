import type { Quotas, Tenant } from '../model.ts'
import { refuse } from '../refusal.ts'
import { plural } from '../time.ts'

export const DEFAULT_QUOTAS: Quotas = {
  maxLiveJobs: 1000,
  maxFiresPerHour: null,
  maxRunning: null,
  minIntervalSeconds: 60,
  allowedTargets: ['MESSAGE', 'AGENT'],
}

type QuotaPatch = { [Name in keyof Quotas]?: Quotas[Name] | null }

/** What the patch leaves out is kept, and a null restores the default. */
export function patchQuotas(own: Partial<Quotas>, patch: QuotaPatch): Partial<Quotas> {
  const given = Object.entries(patch).filter(([, value]) => value !== undefined)
  return Object.fromEntries(
    Object.entries({ ...own, ...Object.fromEntries(given) }).filter(([, value]) => value !== null),
  )
}

export function requireRoomForJobs({ maxLiveJobs }: Tenant, live: number, adding: number): void {
  if (live + adding <= maxLiveJobs) return
  refuse('QUOTA_EXCEEDED', `This tenant may have ${plural(maxLiveJobs, 'live job')}. Cancel some, or ask for more.`)
}

/** Deals the queues out one item at a time, in turn. */
export function inTurns<T>(queues: T[][]): T[] {
  const longest = Math.max(0, ...queues.map(({ length }) => length))
  return Array.from({ length: longest }, (_, round) => queues.flatMap((queue) => queue.slice(round, round + 1))).flat()
}
