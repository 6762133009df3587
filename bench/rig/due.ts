import { options } from './options.ts'
import type { Scope } from './scope.ts'
import { roundUp, secondFrom } from './time.ts'
import type { Trial } from './workload.ts'

/** Nobody creates a herd at the last moment: every system gets this long between creation and the due time. */
export const noticeMs = (jobs: number) => 3000 + 0.2 * jobs

export interface Plan {
  jobs: number
  /** A first guess of what creating one takes. */
  createMs: number
  wholeMinutes?: boolean
}

export type CreateDue = (create: (dueAt: number) => Promise<unknown>) => Promise<{ dueAt: number; tookMs: number }>

class TooLate extends Error {}

/**
 * For trials whose jobs share a due time, which is chosen before they are created. When creating them
 * takes so long that the notice is cut short, the run starts afresh and allows for what it took.
 */
export function withDueTime(
  { jobs, createMs, wholeMinutes }: Plan,
  measure: (scope: Scope, createDue: CreateDue) => ReturnType<Trial['measure']>,
): Pick<Trial, 'measure' | 'idleMs'> {
  let allowedMs = jobs * createMs + (options.tiny ? 2000 : 500)
  const earliest = () => Date.now() + allowedMs + noticeMs(jobs)
  const startingMs = 3000

  async function attempt(scope: Scope, triesLeft: number): ReturnType<Trial['measure']> {
    try {
      return await measure(scope, async (create) => {
        const dueAt = wholeMinutes ? roundUp(earliest(), 60_000) : secondFrom(earliest())
        const tookMs = await scope.time('create', () => create(dueAt))
        allowedMs = Math.max(allowedMs, tookMs * 1.3 + 500)
        if (Date.now() + noticeMs(jobs) > dueAt) throw new TooLate(`Creating the jobs took ${Math.round(tookMs)} ms`)
        return { dueAt, tookMs }
      })
    } catch (error) {
      if (!(error instanceof TooLate) || triesLeft === 0) throw error
      console.error(`  ${scope.name}: ${error.message}; starting again with more time`)
      await scope.clear()
      return attempt(scope, triesLeft - 1)
    }
  }

  return {
    measure: (scope) => attempt(scope, 3),
    idleMs: wholeMinutes ? () => 60_000 - ((earliest() + startingMs) % 60_000) : undefined,
  }
}
