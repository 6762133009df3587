import { createJobs, setSuspended } from './api.ts'
import { cronfire } from './contenders.ts'
import { type Cronfire, startCronfire } from './cronfire.ts'
import { withDueTime } from './due.ts'
import { dailyAt } from './jobs.ts'
import { format, range } from './numbers.ts'
import type { Scope } from './scope.ts'
import { sleepUntil } from './time.ts'
import { ratio, type Trial, type Workload } from './workload.ts'

/** The same work at a small and a tenfold size. No cost in `figures` may grow by more than the noise of a tenth. */
export function scaling(title: string, count: number, trial: (count: number) => Trial, figures = ['ms each']) {
  const [small, tenfold] = [trial(count), trial(10 * count)]
  return {
    title,
    trials: [small, tenfold],
    targets: figures.map((figure) => ({
      name: `${figure}, tenfold ÷ small`,
      value: ratio(figure, tenfold, small),
      atMost: 1.1,
    })),
  } satisfies Workload
}

interface DueWork {
  target(index: number): object
  policy?: object
  /** Runs until `count` more items are done, which makes `total`. */
  finish(count: number, total: number): Promise<unknown>
  verify(total: number): Promise<void>
}

type Prepare = (server: Cronfire, scope: Scope) => Promise<DueWork>

/**
 * Jobs with one target, each making `perJob` items. They fall due while the scheduler is suspended and are timed from
 * its resume, so that nothing is prepared ahead. A first round of `warmUp` items is not timed.
 */
export const dueTogether =
  (items: string, warmUp: number, prepare: Prepare, perJob = 1) =>
  (count: number): Trial => ({
    name: `cronfire, ${format(count)} ${items}`,
    system: 'cronfire',
    ...withDueTime({ ...cronfire, jobs: Math.max(count, warmUp) / perJob }, async (scope, createDue) => {
      const server = await startCronfire(scope)
      const { target, policy, finish, verify } = await prepare(server, scope)
      async function round(phase: string, size: number, total: number) {
        await setSuspended(server, true)
        const { dueAt } = await createDue((dueAt) => {
          const job = (index: number) => ({
            name: `job-${index}`,
            schedule: { cron: dailyAt(dueAt) },
            target: target(index),
            policy,
          })
          return createJobs(server, range(size / perJob).map(job))
        })
        await sleepUntil(dueAt)
        return scope.time(phase, () => setSuspended(server, false).then(() => finish(size, total)))
      }
      await round('warm up', warmUp, warmUp)
      const ms = await round('fire', count, warmUp + count)
      await verify(warmUp + count)
      return { 'per second': (count * 1000) / ms, 'ms each': ms / count }
    }),
  })
