import type { Changes } from '../changes.ts'
import type { OpenWork, Quotas, Task, Tenant } from '../model.ts'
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

/** Keeps a new task from the nodes until its tenant has room for it. */
export function throttle(changes: Changes, task: Task): void {
  Object.assign(task, { state: 'THROTTLED', dueAt: null })
  changes.hints.add('throttled')
}

export function unthrottle(changes: Changes, task: Task): void {
  changes.tasks.change(Object.assign(task, { state: 'READY', dueAt: changes.now }))
}

/** Whether the task counts towards its tenant's maxRunning. */
export const holdsPlace = ({ state }: Task): boolean => state === 'READY' || state === 'SENDING' || state === 'CLAIMED'

/** The steps of a run that nodes send share one place. Each that occupies a worker takes its own. */
const placeOf = ({ id, fireId, agentId }: Task) => (agentId ? id : fireId)

/** The first of the works that their tenants have room for. A tenant that `rooms` leaves out has no limit. */
export function withinRoom<W extends Pick<OpenWork, 'task'>>(works: W[], rooms: Map<string | null, number>): W[] {
  const admitted = new Map<string | null, Set<string | null>>()
  return works.filter(({ task }) => {
    const places = admitted.get(task.tenantId) ?? new Set()
    admitted.set(task.tenantId, places)
    if (places.size < (rooms.get(task.tenantId) ?? Infinity)) places.add(placeOf(task))
    return places.has(placeOf(task))
  })
}

/** Deals the queues out one item at a time, in turn. */
export function inTurns<T>(queues: T[][]): T[] {
  const longest = Math.max(0, ...queues.map(({ length }) => length))
  return Array.from({ length: longest }, (_, round) => queues.flatMap((queue) => queue.slice(round, round + 1))).flat()
}
