import { execFileSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { availableParallelism, cpus, totalmem, type } from 'node:os'
import Table from 'cli-table3'
import { format } from './numbers.ts'
import { options } from './options.ts'
import type { Figures, Median, Target, Trial, Workload } from './workload.ts'

export type Runs = Map<Trial, Figures[] | Error>

function programVersion(program: string) {
  try {
    return /\d+(\.\d+)+/.exec(execFileSync(program, ['--version'], { encoding: 'utf8' }))?.[0]
  } catch {
    return 'not found'
  }
}

export function describeSetting() {
  const require = createRequire(import.meta.url)
  const peers = require('../package.json').dependencies
  return [
    `${availableParallelism()} cores of ${cpus()[0]?.model}, ${format(totalmem() / 2 ** 30)} GiB, ${type()}`,
    `Node ${process.versions.node}, PostgreSQL ${programVersion('pg_config')}, Redis ${programVersion('redis-server')}`,
    `cronfire ${require('../../package.json').version}, ` +
      ['pg-boss', 'bullmq', 'graphile-worker'].map((name) => `${name} ${peers[name]}`).join(', '),
    options.tiny
      ? 'Tiny sizes, run side by side: this checks the work, and its times mean nothing'
      : `Each figure is the median of its row's runs`,
  ].join('\n')
}

function table(head: string[], rows: string[][]) {
  const colAligns = head.map((_, column) => (column === 0 ? 'left' : 'right'))
  const printed = new Table({ head, colAligns, style: { head: [], border: [], compact: true } })
  printed.push(...rows)
  return printed.toString()
}

export function verdict(target: Target, median: Median) {
  const value = target.value(median)
  if (Number.isNaN(value)) return 'not measured'
  if (options.tiny) return 'not judged'
  return ('atLeast' in target ? value >= target.atLeast : value <= target.atMost) ? 'met' : 'MISSED'
}

const cell = (value: number) => (Number.isNaN(value) ? '' : format(value))

export function describeResults({ title, targets }: Workload, runs: Runs, median: Median) {
  const figures = [
    ...new Set([...runs.values()].flatMap((ran) => (ran instanceof Error ? [] : ran.flatMap(Object.keys)))),
  ]
  const rows = [...runs].map(([trial, ran]) => [
    trial.name,
    ran instanceof Error ? 'FAILED' : String(ran.length),
    ...figures.map((figure) => cell(median(trial, figure))),
  ])
  const verdicts = targets.map((target) => [
    target.name,
    cell(target.value(median)),
    'atLeast' in target ? `≥ ${target.atLeast}` : `≤ ${target.atMost}`,
    verdict(target, median),
  ])
  return [title, table(['', 'runs', ...figures], rows), table(['target', 'measured', 'wanted', ''], verdicts)].join(
    '\n',
  )
}
