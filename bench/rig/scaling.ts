import { createJobs } from './api.ts'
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
  target: object
  /** Runs from the due time until the work is done. */
  finish(): Promise<unknown>
  verify(): Promise<void>
}

type Prepare = (count: number, server: Cronfire, scope: Scope) => Promise<DueWork>

/** Jobs with one target, all due at one second, each making `perJob` items. */
export const dueTogether =
  (items: string, prepare: Prepare, perJob = 1) =>
  (count: number): Trial => ({
    name: `cronfire, ${format(count)} ${items}`,
    system: 'cronfire',
    ...withDueTime({ ...cronfire, jobs: count / perJob }, async (scope, createDue) => {
      const server = await startCronfire(scope)
      const { target, finish, verify } = await prepare(count, server, scope)
      const { dueAt } = await createDue((dueAt) => {
        const job = (index: number) => ({ name: `job-${index}`, schedule: { cron: dailyAt(dueAt) }, target })
        return createJobs(server, range(count / perJob).map(job))
      })
      await sleepUntil(dueAt)
      await scope.time('fire', finish)
      const ms = Date.now() - dueAt
      await verify()
      return { 'per second': (count * 1000) / ms, 'ms each': ms / count }
    }),
  })
