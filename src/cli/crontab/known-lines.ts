import { RefusedError } from '../../client/index.ts'
import type { Context } from '../context.ts'
import type { JobDefinitionFragment } from '../generated/graphql.ts'
import { mapWithProgress } from '../paging.ts'
import { groupBy, lineOf, wholeOf } from './changed-lines.ts'
import type { Entry } from './parse.ts'
import { type KeyedEntry, variablesOf } from './to-jobs.ts'

type Job = JobDefinitionFragment

/**
 * Pairs lines with the jobs that they already have. A key alone does not tell: a job keeps it when another line
 * replaces its own, and two crontabs may hold one line that does different work under their variables.
 */
export async function findOwnJobs(context: Context, entries: KeyedEntry[], jobs: Job[], byKey: Map<string, Job>) {
  const pairs = new Map<Entry, Job>()
  const taken = new Set<Job['id']>()
  async function pair(entry: Entry, candidates: (Job | undefined)[]) {
    for (const job of new Set(candidates)) {
      if (pairs.has(entry)) return
      if (!job || taken.has(job.id) || !(await hasVariablesOf(context, job, entry))) continue
      pairs.set(entry, job)
      taken.add(job.id)
    }
  }

  const alike = groupBy(jobs, (job) => wholeOf(lineOf(job)))
  await mapWithProgress(context.terminal, 'Comparing', [...groupBy(entries, wholeOf)], async ([line, repeats]) => {
    const candidates = alike.get(line) ?? []
    for (const entry of repeats) {
      await pair(entry, [candidates.find(({ dedupeKey }) => dedupeKey === entry.key), ...candidates])
    }
  })
  // What is left under a line's key has been edited since.
  await mapWithProgress(context.terminal, 'Comparing', entries, (entry) => pair(entry, [byKey.get(entry.key)]))
  return pairs
}

/** Only the server can compare the values. */
async function hasVariablesOf({ client }: Context, { id, version, target }: Job, entry: Entry): Promise<boolean> {
  if (target.__typename !== 'CommandTarget') return true
  const env = variablesOf(entry)
  if (env.length === 0 || env.length !== target.envNames.length) return env.length === target.envNames.length
  const { agent, directory, stdin, commandTimeoutSeconds: timeoutSeconds } = target
  const command = { agentId: agent.id, command: target.command ?? '', directory, stdin, timeoutSeconds, env }
  try {
    const update = { id, expectedVersion: version, patch: { target: { command } }, dryRun: true }
    return (await client.updateCronJob(update)).changedFields.length === 0
  } catch (error) {
    if (error instanceof RefusedError) return false
    throw error
  }
}
