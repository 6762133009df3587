import type { System } from './options.ts'
import type { Scope } from './scope.ts'

/** Measured values by column heading, such as `{ 'fires/s': 5841 }`. */
export type Figures = Record<string, number>

/** One row of a table. */
export interface Trial {
  /** Unique in the benchmark: workloads that list the same name share one measurement. */
  name: string
  system: System
  /** Runs once unless --runs says otherwise: it is slow, or already a median of many samples. */
  once?: boolean
  /** How long it would idle if it started now. Other trials take their turn meanwhile. */
  idleMs?(): number
  /** Throws if the system did the work wrongly. `scope` ends with this run, `shared` with the workload. */
  measure(scope: Scope, shared: Scope): Promise<Figures>
}

/** The median of a trial's figure; NaN if it was left out or failed. */
export type Median = (trial: Trial, figure: string) => number

export type Target = { name: string; value(median: Median): number } & ({ atLeast: number } | { atMost: number })

/** The default export of each file in workloads/. */
export interface Workload {
  title: string
  trials: Trial[]
  targets: Target[]
  /** The trials may run side by side, because none measures elapsed time. */
  together?: boolean
}

export const ratio = (figure: string, trial: Trial, base: Trial) => (median: Median) =>
  median(trial, figure) / median(base, figure)

/** The Math.max or Math.min of a figure, among the trials that ran. */
export function extreme(median: Median, trials: Trial[], figure: string, pick: typeof Math.max) {
  const measured = trials.map((trial) => median(trial, figure)).filter(Number.isFinite)
  return measured.length > 0 ? pick(...measured) : Number.NaN
}

export const ratioToBest =
  (figure: string, trial: Trial, rivals: Trial[], pick = Math.max) =>
  (median: Median) =>
    median(trial, figure) / extreme(median, rivals, figure, pick)
