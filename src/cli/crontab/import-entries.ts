import { agentId } from '../agents.ts'
import type { Context } from '../context.ts'
import { checkJobs, createJobs } from '../create-jobs.ts'
import { findByKey, isLive, jobRows, LIVE } from '../find.ts'
import type { CronJobInput } from '../generated/graphql.ts'
import { describeUserError } from '../output/failure.ts'
import { mapWithProgress } from '../paging.ts'
import type { Entry, Rejection } from './parse.ts'
import { programName, scheduleAndTarget, uniqueNames, withKeys } from './to-jobs.ts'

export interface Destination {
  agent: string
  label: string
  machineZone: string
}

export interface Imported extends Entry {
  outcome: 'imported' | 'already imported'
  name: string
  id?: string
  /** Where the job that is there already is not as the line says. It is left as it is. */
  differsIn: string[]
}

/** Makes a paused job of each entry that has none yet. One that the server refuses does not hold up the others. */
export async function importEntries(context: Context, entries: Entry[], { agent, label, machineZone }: Destination) {
  const { client, terminal } = context
  const runnerId = await agentId(client, agent)
  const keyed = withKeys(entries, agent)
  const present = await mapWithProgress(terminal, 'Comparing', keyed, async (entry): Promise<Imported | undefined> => {
    const job = await findByKey(context, entry.key)
    if (!job || !isLive(job)) return undefined
    const patch = scheduleAndTarget(entry, runnerId, machineZone)
    const { changedFields } = await client.updateCronJob({
      id: job.id,
      expectedVersion: job.version,
      patch,
      dryRun: true,
    })
    return { ...entry, outcome: 'already imported', name: job.name, id: job.id, differsIn: changedFields }
  })

  const commandJobs = await jobRows(context, { status: LIVE, targetKind: 'COMMAND' })
  const uniqueName = uniqueNames(commandJobs.map(({ name }) => name))
  const fresh = keyed
    .filter((_, index) => !present[index])
    .map((entry) => {
      const job: CronJobInput = {
        ...scheduleAndTarget(entry, runnerId, machineZone),
        name: uniqueName(programName(entry.command)),
        dedupeKey: entry.key,
        labels: [label],
        policy: { missed: 'SKIP' },
        enabled: false,
      }
      return { entry, job }
    })
  const errors = await checkJobs(
    context,
    fresh.map(({ job }) => job),
  )
  const refused = fresh.flatMap(({ entry }, index): Rejection[] =>
    errors[index]?.length ? [{ line: entry.line, cause: errors[index].map(describeUserError).join(' ') }] : [],
  )
  const valid = fresh.filter((_, index) => !errors[index]?.length)
  const ids = await createJobs(
    context,
    valid.map(({ job }) => job),
  )
  const created = valid.map(
    ({ entry, job }, index): Imported => ({
      ...entry,
      outcome: 'imported',
      name: job.name,
      id: ids[index],
      differsIn: [],
    }),
  )

  const keys = new Set(keyed.map(({ key }) => key))
  const labelled = commandJobs.filter(({ labels }) => labels.includes(label))
  return {
    imported: [...created, ...present.filter((entry) => entry !== undefined)],
    refused,
    /** Jobs of an earlier import whose line is gone or has changed. */
    strays: labelled.filter(({ dedupeKey }) => !keys.has(dedupeKey ?? '')).map(({ name }) => name),
    anyPaused: created.length > 0 || labelled.some(({ status }) => status === 'PAUSED'),
  }
}
