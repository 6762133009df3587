import assert from 'node:assert/strict'
import type { Scheduler } from './contenders.ts'
import { type Contender, cronfire, peers, posts } from './contenders.ts'
import { noticeMs, withDueTime } from './due.ts'
import { type Cron, dailyAt, dailyJob, type Job } from './jobs.ts'
import { format, percentile, range } from './numbers.ts'
import { size } from './options.ts'
import { type ReceiverSettings, startReceiver } from './receiver.ts'
import type { Scope } from './scope.ts'
import { sleepUntil, untilCount } from './time.ts'
import { usageOf } from './usage.ts'
import { type Figures, ratio, type Trial, type Workload } from './workload.ts'

export interface Herd {
  jobs: number
  /** What sets it apart from the plain herd, for its name. */
  variant?: string
  receiver?: ReceiverSettings
  schedule?(dueAt: number, index: number): Cron
}

/** Something that goes on beside the herd. It is told the due time, and has figures of its own at the end. */
export type Bystander = (dueAt: number) => () => Promise<Figures>

type HerdContender = Omit<Contender, 'start'> & {
  start(scope: Scope): Promise<Scheduler & { bystander?: Bystander }>
}

/** Daily schedules that are all due at one second. */
export function herdTrial(contender: HerdContender, herd: Herd): Trial {
  const { jobs: count, schedule = dailyAt } = herd
  return {
    name: [contender.system, `herd of ${format(count)}`, herd.variant].filter(Boolean).join(', '),
    system: contender.system,
    once: contender.slow && count >= 10_000,
    ...withDueTime({ ...contender, jobs: count }, async (scope, createDue) => {
      const receiver = await startReceiver(scope, herd.receiver)
      const scheduler = await contender.start(scope)
      let jobs: Job[] = []
      const { dueAt, tookMs } = await createDue((dueAt) => {
        jobs = range(count).map((index) => ({
          ...dailyJob(index, dueAt, receiver.origin(index)),
          ...schedule(dueAt, index),
        }))
        return scheduler.create(jobs)
      })

      await sleepUntil(dueAt - noticeMs(count))
      const usedSince = await usageOf(scheduler)
      const bystanderFigures = scheduler.bystander?.(dueAt)
      await scope.time('notice', () => Promise.all([scheduler.begin(), sleepUntil(dueAt)]))
      let recordedAt = 0
      await scope.time('fire', async () => {
        await receiver.received(count)
        recordedAt = await untilCount('successes were recorded', count, scheduler.recorded)
      })
      const used = await usedSince()
      const more = await bystanderFigures?.()

      // A request that is sent again comes after the others.
      await sleepUntil(recordedAt + 500)
      const lateness = await receiver.lateness(jobs)
      const isSigned = (await receiver.arrivals()).every(({ signed }) => signed)
      assert(isSigned || contender.system !== 'cronfire', 'A request was not signed')
      assert.equal(await (scheduler.listed ?? scheduler.recorded)(), count, 'Not every success is stored')
      return {
        'fires/s': (count * 1000) / percentile(lateness, 100),
        'p50 ms': percentile(lateness, 50),
        'p99 ms': percentile(lateness, 99),
        ...(contender.system !== 'posts' && {
          'stored ms': recordedAt - dueAt,
          'stored/s': (count * 1000) / (recordedAt - dueAt),
        }),
        'CPU µs/fire': (used.cpuSeconds * 1e6) / count,
        ...(used.logBytes > 0 && { 'log bytes/fire': used.logBytes / count }),
        ...(contender.system !== 'posts' &&
          !contender.wholeMinutes &&
          !herd.variant && { 'created/s': (count * 1000) / tookMs }),
        ...more,
      }
    }),
  }
}

export function plainHerd(jobs: number) {
  return {
    ours: herdTrial(cronfire, { jobs }),
    rivals: peers.map((peer) => herdTrial(peer, { jobs })),
    limit: herdTrial(posts, { jobs }),
  }
}

export const HERD = size(10_000, 50)

/** What most herd targets are measured against. */
export const mainHerd = plainHerd(HERD)

/** A harder herd, which may be a quarter slower than the main one. */
export const withinAQuarter = (title: string, trial: Trial): Workload => ({
  title,
  trials: [trial, mainHerd.ours],
  targets: [{ name: 'stored/s ÷ the plain herd’s', value: ratio('stored/s', trial, mainHerd.ours), atLeast: 0.75 }],
})
