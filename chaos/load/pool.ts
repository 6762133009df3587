import type { Witnessed } from '../audit/evidence.ts'
import { wasEverFull } from '../audit/tries.ts'
import { sleep } from '../wait.ts'
import type { Api } from './api.ts'
import type { Targets } from './jobs.ts'
import type { JobPlan } from './operator.ts'

const POOL = { name: 'narrow', maxRunning: 3, maxPerSecond: 40 }
const READ_EVERY_MS = 100
const FULL_WITHIN_MS = 60_000

/** Jobs on every kind of work, which fall due together in a pool that is too small for them. */
export async function startPool(api: Api, targets: Targets, now: number) {
  await api.mutate('savePool', POOL)
  const { slow, flaky, safe, unsafe, workflow, agent, command } = targets
  const jobs: JobPlan[] = Object.entries({ slow, flaky, safe, unsafe, workflow, agent, command }).map(
    ([name, target]) => ({
      name: `${name} in the pool`,
      target,
      policy: { pool: POOL.name, maxAttempts: 3, silenceTimeoutSeconds: 5, pauseAfterLosses: 0 },
      firstAt: now - (now % 60_000),
      everySeconds: 4,
    }),
  )
  const readings: Witnessed['poolReadings'] = []
  async function read(): Promise<void> {
    const { pools } = await api.query<{ pools: typeof readings }>('{ pools { running waiting maxRunning } }')
    readings.push(...pools)
    await sleep(READ_EVERY_MS)
  }
  /** Faults can leave few readings, and the audit needs one of a full pool. */
  async function readUntilFull(): Promise<void> {
    const deadline = performance.now() + FULL_WITHIN_MS
    while (!wasEverFull(readings) && performance.now() < deadline) await read()
  }
  return { jobs, readings, read, readUntilFull }
}
