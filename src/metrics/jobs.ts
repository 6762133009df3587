import { Gauge, type Registry } from 'prom-client'
import type { Sql } from '../db/db.ts'
import { SECOND } from '../domain/time.ts'
import { findWatchedJobs } from '../store/job/watched.ts'

const OPT_IN_LABEL = 'metrics'
const MAX_JOBS = 1000

/** Adds the series of the jobs that ask for their own. */
export async function addJobMetrics(registry: Registry, sql: Sql, now: Date): Promise<void> {
  const { jobs, total } = await findWatchedJobs(sql, OPT_IN_LABEL, MAX_JOBS, now)
  // Prometheus keeps the label `job` for what it scrapes.
  const gauge = (name: string, help: string, labelNames = ['lineage', 'name']) =>
    new Gauge({ name: `cronfire_${name}`, help, labelNames, registers: [registry] })
  const success = gauge('job_last_success_timestamp_seconds', "When the job's last success ended, or 0 without one.")
  const duration = gauge('job_last_success_duration_seconds', "How long the job's last success ran.")
  const isFailing = gauge('job_failing', '1 if the job needs attention.')
  const isEnabled = gauge('job_enabled', '0 if the job is paused or a draft.')
  for (const { lineageId: lineage, name, startedAt, finishedAt, failing, enabled } of jobs) {
    const labels = { lineage, name }
    success.set(labels, +(finishedAt ?? 0) / SECOND)
    if (startedAt && finishedAt) duration.set(labels, Math.max(0, +finishedAt - +startedAt) / SECOND)
    isFailing.set(labels, Number(failing))
    isEnabled.set(labels, Number(enabled))
  }
  gauge('jobs_without_metrics', `Jobs that ask for their own series, beyond the ${MAX_JOBS} that get them.`, []).set(
    total - jobs.length,
  )
}
