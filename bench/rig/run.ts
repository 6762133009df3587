import pLimit from 'p-limit'
import { format, median as medianOf, range } from './numbers.ts'
import { included, options, systems, unsupported } from './options.ts'
import { describeResults, describeSetting, type Runs, verdict } from './report.ts'
import { Scope } from './scope.ts'
import type { Figures, Median, Trial, Workload } from './workload.ts'

/** Every run of each trial, by name. */
const started = new Map<string, Promise<Figures | Error>[]>()
const sideBySide = pLimit(6)

async function runOnce(trial: Trial, shared: Scope) {
  try {
    const figures = await Scope.run(trial.name, (scope) => trial.measure(scope, shared))
    const summary = Object.entries(figures).map(([figure, value]) => `${figure} ${format(value)}`)
    console.error(`  ${trial.name}: ${summary.join('; ')}`)
    return figures
  } catch (error) {
    console.error(`  ${trial.name} FAILED:`, error)
    return new Error(trial.name, { cause: error })
  }
}

/** A trial that is bound to the clock goes when its time is near, or else last. */
function takeNext(waiting: Trial[]) {
  const near = waiting.findIndex((trial) => trial.idleMs && trial.idleMs() < 15_000)
  const free = waiting.findIndex((trial) => !trial.idleMs)
  return waiting.splice(near >= 0 ? near : Math.max(free, 0), 1)[0]
}

async function runInTurns(workload: Workload, shared: Scope): Promise<Runs> {
  const trials = workload.trials.filter(included)
  const fresh = trials.filter((trial) => !started.has(trial.name))
  for (const round of range(options.runs())) {
    const waiting = fresh.filter((trial) => round < options.runs(trial.once))
    while (waiting.length > 0) {
      const trial = takeNext(waiting) as Trial
      const run = sideBySide(runOnce, trial, shared)
      started.set(trial.name, [...(started.get(trial.name) ?? []), run])
      if (!options.tiny && !workload.together) await run
    }
  }
  const runs: Runs = new Map()
  for (const trial of trials) {
    const ran = await Promise.all(started.get(trial.name) ?? [])
    runs.set(trial, ran.find((run) => run instanceof Error) ?? (ran as Figures[]))
  }
  return runs
}

async function runWorkload(name: string, workload: Workload) {
  const runs = await Scope.run(name, (shared) => runInTurns(workload, shared))
  const median: Median = (trial, figure) => {
    const ran = runs.get(trial)
    return Array.isArray(ran) ? medianOf(ran.flatMap((figures) => figures[figure] ?? [])) : Number.NaN
  }
  if (runs.size > 0) console.log(`\n${name}: ${describeResults(workload, runs, median)}\n`)
  return {
    failed: [...runs].filter(([, ran]) => ran instanceof Error).map(([trial]) => trial.name),
    verdicts: workload.targets.map((target) => ({ name: `${name}: ${target.name}`, is: verdict(target, median) })),
  }
}

async function interrupt() {
  sideBySide.clearQueue()
  await Promise.all([...Scope.open].map((scope) => scope.clear()))
  process.exit(130)
}

/** True unless a system did its work wrongly. A missed target is reported, and is no failure. */
export async function runBenchmark() {
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt)
  console.log(describeSetting())
  if (unsupported.length > 0) console.log(`Left out, as they need Node 22.18 or later: ${unsupported.join(' and ')}`)
  if (unsupported.length > 0 || options.only.length < systems.length) {
    console.log('"Best peer" means the best of those that ran')
  }

  const workloads = await Promise.all(
    options.workloads.map(async (name) => [name, (await import(`../workloads/${name}.ts`)).default] as const),
  )
  const results = await pLimit(options.tiny ? Infinity : 1).map(workloads, (entry) => runWorkload(...entry))

  const failed = results.flatMap((result) => result.failed)
  const verdicts = results.flatMap((result) => result.verdicts)
  const those = (is: string) => verdicts.filter((verdict) => verdict.is === is).map(({ name }) => name)
  const tally = [...new Set(verdicts.map(({ is }) => is))].map((is) => `${those(is).length} ${is}`)
  console.log(`Targets: ${tally.join(', ')}. Took ${format(process.uptime())} s.`)
  for (const name of those('MISSED')) console.log(`MISSED ${name}`)
  for (const name of new Set(failed)) console.log(`FAILED ${name}`)
  return failed.length === 0
}
