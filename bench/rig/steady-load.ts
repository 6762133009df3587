import assert from 'node:assert/strict'
import type { Contender } from './contenders.ts'
import { noticeMs, withDueTime } from './due.ts'
import type { Job } from './jobs.ts'
import { format, percentile, range } from './numbers.ts'
import { startReceiver } from './receiver.ts'
import { Scope } from './scope.ts'
import { sleepUntil, untilCount } from './time.ts'

/** A system that is this far behind has failed, and need not be watched any longer. */
const HOPELESS_MS = 3000

/**
 * Jobs that fire at each of `seconds` seconds from `from`. Their expression also matches other times, but none within
 * most of a minute. So a job's nth request is its nth occurrence, which not every system can tell its handler.
 */
function everySecond(kind: string, count: number, origin: string, from: number, seconds: number): Job[] {
  const times = range(seconds).map((second) => new Date(from + second * 1000))
  const field = (part: (time: Date) => number, all: number) => {
    const values = [...new Set(times.map(part))]
    return values.length === all ? '*' : values.toSorted((a, b) => a - b).join(',')
  }
  const expression = `${field((time) => time.getUTCSeconds(), 60)} ${field((time) => time.getUTCMinutes(), 60)} * * * *`
  return range(count).map((index) => ({
    name: `${kind}-${index}`,
    expression,
    timezone: 'UTC',
    dueAt: from,
    origin,
    path: `/${kind}/${index}`,
  }))
}

function latenessOf(arrivals: { path: string; at: number }[], from: number) {
  const seen = new Map<string, number>()
  return arrivals.map(({ path, at }) => {
    const nth = seen.get(path) ?? 0
    seen.set(path, nth + 1)
    assert(at >= from + nth * 1000, `${path} came early, or twice`)
    return at - (from + nth * 1000)
  })
}

/** The p99 of lateness, in a new system with `jobs` jobs. Infinity if it skipped an occurrence or fell far behind. */
export async function p99Under(contender: Contender, jobs: number, seconds: number): Promise<number> {
  const name = `${contender.system}, ${format(jobs)} jobs for ${seconds} s`
  const warming = Math.ceil(jobs / 2)
  const plan = { jobs: jobs + warming, createMs: contender.createMs, wholeMinutes: seconds >= 60 }
  const { measure } = withDueTime(plan, async (scope, createDue) => {
    const receiver = await startReceiver(scope)
    const scheduler = await contender.start(scope)
    const { dueAt: from } = await createDue((from) =>
      scheduler.create([
        ...everySecond('steady', jobs, receiver.origin(), from, seconds),
        ...everySecond('warming', warming, receiver.origin(), from - 3000, 2),
      ]),
    )
    await sleepUntil(from - noticeMs(plan.jobs) - 1000)
    await scheduler.begin()

    let arrived = 0
    await sleepUntil(from)
    await scope.time('firing', async () => {
      for (let second = 0; arrived < jobs * seconds; second++) {
        await sleepUntil(from + second * 1000 + 900)
        arrived = await receiver.count('/steady/')
        // One skip fails the run, but shows in the count only at its end.
        if (arrived < jobs * Math.min(seconds, second + 1 - HOPELESS_MS / 1000)) return
      }
    })
    if (arrived < jobs * seconds) return { p99: Infinity }
    await untilCount('successes were recorded', await receiver.count('/'), scheduler.recorded)
    return { p99: percentile(latenessOf(await receiver.arrivals('/steady/'), from), 99) }
  })
  const { p99 = Infinity } = await Scope.run(name, (scope) => measure(scope, scope))
  console.error(`  ${name}: ${Number.isFinite(p99) ? `p99 ${format(p99)} ms` : 'skipped or fell behind'}`)
  return p99
}
