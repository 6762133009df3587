import { Gauge, Registry } from 'prom-client'
import type { Sql } from '../db/db.ts'
import { systemScope } from '../domain/access/scope.ts'
import { countBrokenChannels } from '../store/alert/pushes.ts'
import { readSchedulerState } from '../store/cluster/cluster.ts'
import { jobListing } from '../store/listings.ts'
import { countRows } from '../store/pages.ts'
import { BACKLOG_STATES, measureBacklog, measureClockRegression, measureSchedulerLag } from '../store/task/backlog.ts'
import { countAbsentAgents } from '../store/task/claims.ts'
import { addJobMetrics } from './jobs.ts'

/** What the database knows, which is the same through every node. */
export async function readClusterMetrics(sql: Sql, now: Date): Promise<Registry> {
  const backlog = await measureBacklog(sql)
  const lag = await measureSchedulerLag(sql)
  const regression = await measureClockRegression(sql)
  const failing = await countRows(sql, systemScope, jobListing({ failing: true }, now))
  const absent = await countAbsentAgents(sql)
  const broken = await countBrokenChannels(sql, null)
  const { alive, suspended, nodes } = await readSchedulerState(sql)

  const registry = new Registry()
  const gauge = (name: string, help: string, ...labelNames: string[]) =>
    new Gauge({ name: `cronfire_${name}`, help, labelNames, registers: [registry] })
  const depth = gauge('outbox_depth', 'Open fires, workflow steps and channel pushes, by state.', 'state')
  const age = gauge('outbox_oldest_age_seconds', 'The age of the oldest task, by state.', 'state')
  for (const state of BACKLOG_STATES) {
    const share = backlog.find((share) => share.state === state)
    depth.set({ state }, share?.tasks ?? 0)
    age.set({ state }, share?.oldestSeconds ?? 0)
  }
  gauge('scheduler_lag_seconds', 'How long the most overdue job has waited for its fire to be made.').set(lag)
  gauge('clock_setback_seconds', 'How far the newest fire lies ahead of the clock.').set(regression)
  gauge('jobs_failing', 'Jobs that need attention.').set(failing)
  gauge('agents_absent', 'Agents and runners that a fire waits for, and that show no sign of a worker.').set(absent)
  gauge('channels_broken', 'Channels whose last push failed.').set(broken)
  gauge('scheduler_alive', '1 if any node is ticking.').set(Number(alive))
  gauge('scheduler_suspended', '1 while firing is suspended.').set(Number(suspended))
  gauge('nodes', 'Running nodes.').set(nodes)
  await addJobMetrics(registry, sql, now)
  return registry
}
