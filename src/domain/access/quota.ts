import type { Fire, Principal } from '../model.ts'
import { HOUR, MINUTE } from '../time.ts'

/** Counts one fire against the agent's hourly quota, or says that there is no room. The caller holds its row lock. */
export function spendFire(agent: Principal, { dueAt }: Fire, now: Date): boolean {
  if (agent.maxFiresPerHour === null) return true
  // A little lateness must not tip a fire into another minute, or a job that exactly fits its quota would lose some.
  const minute = Math.floor((+now - +dueAt < MINUTE ? +dueAt : +now) / MINUTE)
  // Minutes further ahead were counted before the clock jumped back.
  const isRecent = (at: number) => minute - at < HOUR / MINUTE && at <= minute + 1
  const recent = Object.entries(agent.recentFires).filter(([at]) => isRecent(Number(at)))
  if (recent.reduce((sum, [, count]) => sum + count, 0) >= agent.maxFiresPerHour) return false
  agent.recentFires = { ...Object.fromEntries(recent), [minute]: (agent.recentFires[minute] ?? 0) + 1 }
  return true
}
