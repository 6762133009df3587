import { Counter, Histogram, type Registry } from 'prom-client'
import type { ChangeObserver } from '../domain/changes.ts'
import { latenessMs } from '../domain/fire/results.ts'
import { resultReasons } from '../domain/model.ts'
import { SECOND } from '../domain/time.ts'
import { ResultStatus } from '../generated/enums.ts'

/** Returns the function that counts the fires and runs that a commit of this node has ended. */
export function resultMetrics(registry: Registry): ChangeObserver {
  const results = new Counter({
    name: 'cronfire_fires_total',
    help: 'Fires that this node ended, by result status and reason.',
    labelNames: ['status', 'reason'],
    registers: [registry],
  })
  const lateness = new Histogram({
    name: 'cronfire_fire_lateness_seconds',
    help: 'From when a fire was due until it started. Observed when the fire ends.',
    buckets: [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 3600],
    registers: [registry],
  })
  const runResults = new Counter({
    name: 'cronfire_workflow_runs_total',
    help: 'Workflow runs that this node ended, by status.',
    labelNames: ['status'],
    registers: [registry],
  })
  // Prometheus cannot see a rise in a series that begins with it.
  for (const status of [...Object.values(ResultStatus), 'HANDED_OFF']) results.inc({ status, reason: 'NONE' }, 0)
  for (const status of ['FAILED', 'TIMEOUT', 'UNKNOWN', 'SKIPPED'])
    for (const reason of resultReasons) results.inc({ status, reason }, 0)
  for (const status of ['SUCCEEDED', 'FAILED', 'CANCELLED']) runResults.inc({ status }, 0)

  return ({ ended: { fires, runs } }) => {
    for (const { run } of runs) runResults.inc({ status: run.status })
    // Nearly all fires are plain successes, and labels are dear, so those are counted together.
    let successes = 0
    for (const fire of fires) {
      const { result } = fire
      if (result?.status === 'SUCCESS' && !result.reason) successes++
      else results.inc({ status: result?.status ?? 'HANDED_OFF', reason: result?.reason ?? 'NONE' })
      const ms = latenessMs(fire)
      if (ms !== null) lateness.observe(ms / SECOND)
    }
    if (successes > 0) results.inc({ status: 'SUCCESS', reason: 'NONE' }, successes)
  }
}
