// The server remembers what a file last said of `enabled`, and decides. This only foresees it, for the difference.
import type { JobDefinitionFragment } from '../generated/graphql.ts'
import { localTime } from '../output/time.ts'
import type { JobSpec } from './schema.ts'

type Job = JobDefinitionFragment

export const changesItsWord = (job: Job, spec: JobSpec) => (spec.enabled === false) !== Boolean(job.filePause)

export function enabledChange(job: Job, spec: JobSpec): 'pause' | 'resume' | undefined {
  if (!changesItsWord(job, spec)) return undefined
  if (job.filePause) return job.filePause === 'OWN' ? 'resume' : undefined
  return job.enabled ? 'pause' : undefined
}

/** Why the job will not be as the file says, if so. */
export function disagreement(job: Job, spec: JobSpec): string | undefined {
  if (enabledChange(job, spec) || job.enabled === (spec.enabled !== false)) return undefined
  if (job.enabled) return 'was resumed since the file paused it, and keeps running'
  const end = job.pausedUntil ? localTime(job.pausedUntil) : '"cronfire resume"'
  return `is paused, but not by "enabled", and stays paused until ${end}`
}
