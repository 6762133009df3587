import type { Fire, Principal } from '../model.ts'
import { HOUR, MINUTE } from '../time.ts'

/** An agent or a tenant. Whoever counts for it holds its row lock. */
type Spender = Pick<Principal, 'maxFiresPerHour' | 'recentFires'>

function recentCounts({ recentFires }: Spender, minute: number) {
  // Minutes further ahead were counted before the clock jumped back.
  const isRecent = (at: number) => minute - at < HOUR / MINUTE && at <= minute + 1
  const recent = Object.entries(recentFires).filter(([at]) => isRecent(Number(at)))
  return { recent, spent: recent.reduce((sum, [, count]) => sum + count, 0) }
}

export const isHalfSpent = (spender: Spender, now: Date): boolean =>
  2 * recentCounts(spender, Math.floor(+now / MINUTE)).spent >= (spender.maxFiresPerHour ?? Infinity)

/** Its counts by minute with one more fire, or null if its hourly quota has no room for that. */
function withFire(spender: Spender, { dueAt }: Fire, now: Date) {
  const { maxFiresPerHour, recentFires } = spender
  if (maxFiresPerHour === null) return recentFires
  // A little lateness must not tip a fire into another minute, or a job that exactly fits its quota would lose some.
  const minute = Math.floor((+now - +dueAt < MINUTE ? +dueAt : +now) / MINUTE)
  const { recent, spent } = recentCounts(spender, minute)
  if (spent >= maxFiresPerHour) return null
  return { ...Object.fromEntries(recent), [minute]: (recentFires[minute] ?? 0) + 1 }
}

/** Counts one fire against all the spenders or, if one of them has no room, against none. Returns that one. */
export function spendFire(spenders: (Spender | undefined)[], fire: Fire, now: Date): Spender | undefined {
  const counts = spenders.map((spender) => spender && withFire(spender, fire, now))
  if (counts.includes(null)) return spenders[counts.indexOf(null)]
  spenders.forEach((spender, index) => {
    if (spender) spender.recentFires = counts[index] ?? {}
  })
  return undefined
}
