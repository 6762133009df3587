import { RefusedError } from '../../client/index.ts'
import { agentId } from '../agents.ts'
import type { Context } from '../context.ts'
import { checkJobs, createJobs } from '../create-jobs.ts'
import { findByKey, isLive, jobDefinitions, jobRows, LIVE, referenceTo } from '../find.ts'
import type { CronJobInput, JobDefinitionFragment, JobRowFragment } from '../generated/graphql.ts'
import { describeUserError } from '../output/failure.ts'
import { mapWithProgress } from '../paging.ts'
import { findPredecessors, lineOf, workOf } from './changed-lines.ts'
import type { Entry, Rejection } from './parse.ts'
import { isImportKey, type KeyedEntry, programName, scheduleAndTarget, uniqueNames, withKeys } from './to-jobs.ts'

export interface Destination {
  agent: string
  label: string
  /** With the runner, it tells the jobs of earlier imports of this crontab, as `label` does. */
  source: string
  /** For lines without `CRON_TZ`. */
  zone: string
  /** The zone was asked for, so it also holds for jobs that are there already. */
  isZoneGiven: boolean
  changed?: 'REPLACE' | 'ADD'
}

export interface Imported extends Entry {
  outcome: 'imported' | 'updated' | 'already imported'
  name: string
  id?: string
  /** Where the job that is there already is not as the line says. It is left as it is. */
  differsIn: string[]
  /** The schedule and command that an updated job had. */
  was?: string
}

type Job = JobDefinitionFragment
type Place = Destination & { runnerId: string }

/** Gives each entry a job. One that the server refuses does not hold up the others. */
export async function importEntries(context: Context, entries: Entry[], destination: Destination) {
  const { client, terminal } = context
  const place = { ...destination, runnerId: await agentId(client, destination.agent) }
  const keyed = withKeys(entries, place.agent)
  const found = await mapWithProgress(terminal, 'Comparing', keyed, ({ key }) => findByKey(context, key))
  const present = new Map(
    keyed.flatMap((entry, index) => (found[index] && isLive(found[index]) ? [[entry, found[index]]] : [])),
  )
  const absent = keyed.filter((entry) => !present.has(entry))

  const gone = await jobsWithoutLine(context, keyed, place)
  const predecessors = findPredecessors(place.changed === 'ADD' ? [] : absent, gone)
  const paired = keyed.flatMap((entry) => {
    const job = present.get(entry) ?? predecessors.get(entry)
    return job ? { entry, job } : []
  })
  const compared = await mapWithProgress(terminal, 'Updating', paired, ({ entry, job }) =>
    reconcile(context, entry, job, place),
  )
  const fresh = absent.filter((entry) => !predecessors.has(entry))
  const outcomes = [...compared, ...(await create(context, fresh, place))]

  const imported = outcomes.filter((outcome) => 'outcome' in outcome)
  const taken = new Set(predecessors.values())
  return {
    imported,
    refused: outcomes.filter((outcome) => 'cause' in outcome),
    strays: gone.filter((job) => !taken.has(job)).map(({ name }) => name),
    toStart: await selectionToStart(context, imported, place.label),
  }
}

/** Jobs of an earlier import of this crontab for this runner, whose line is gone or has changed. */
async function jobsWithoutLine(context: Context, entries: KeyedEntry[], { runnerId, label, source }: Place) {
  const keys = new Set(entries.map(({ key }) => key))
  const jobs = await jobDefinitions(context, { status: LIVE, targetKind: 'COMMAND', agentId: runnerId })
  return jobs.filter(
    ({ dedupeKey, labels }) =>
      dedupeKey &&
      isImportKey(dedupeKey) &&
      !keys.has(dedupeKey) &&
      (labels.includes(label) || labels.includes(source)),
  )
}

/** Compares a line with the job that it has or may have had, and updates the job if that is surely meant. */
async function reconcile(
  { client }: Context,
  entry: KeyedEntry,
  job: Job,
  place: Place,
): Promise<Imported | Rejection> {
  const before = lineOf(job)
  const was = `${before.expression} ${before.command}`
  const isOwn = job.dedupeKey === entry.key
  const writes = place.changed === 'REPLACE' || (!isOwn && workOf(before) === workOf(entry))
  // Lines leave a crontab once they are imported, so a similar one may well be another job.
  if (!isOwn && !writes) {
    return {
      line: entry.line,
      cause: `it may be a new line, or a change of the job ${job.name} (${was})`,
      hint: 'Import again with --changed replace to change that job, or with --changed add to have both.',
    }
  }
  try {
    const patch = { ...patchOf(entry, job, place), dedupeKey: entry.key }
    const update = { id: job.id, expectedVersion: job.version, patch, dryRun: !writes }
    const { changedFields, cronJob } = await client.updateCronJob(update)
    return writes && changedFields.length > 0
      ? { ...entry, outcome: 'updated', name: job.name, id: cronJob?.id, differsIn: [], was }
      : { ...entry, outcome: 'already imported', name: job.name, id: job.id, differsIn: changedFields }
  } catch (error) {
    if (!(error instanceof RefusedError)) throw error
    return { line: entry.line, cause: error.userErrors.map(describeUserError).join(' ') }
  }
}

/** What the line says, with what only the job can say: its bounds, its timeout, and a zone from an earlier `--tz`. */
function patchOf(entry: Entry, { schedule, target }: Job, { runnerId, zone, isZoneGiven }: Place) {
  const cron = schedule.__typename === 'CronSchedule' ? schedule : undefined
  const command = target.__typename === 'CommandTarget' ? target : undefined
  const keepsZone = cron && !isZoneGiven && !command?.envNames.includes('CRON_TZ')
  const line = scheduleAndTarget(entry, runnerId, keepsZone ? cron.timezone : zone)
  return {
    schedule: { cron: { ...line.schedule.cron, startAt: cron?.startAt, endAt: cron?.endAt } },
    target: { command: { ...line.target.command, timeoutSeconds: command?.commandTimeoutSeconds } },
  }
}

async function create(context: Context, entries: KeyedEntry[], place: Place): Promise<(Imported | Rejection)[]> {
  const commandJobs = await jobRows(context, { status: LIVE, targetKind: 'COMMAND' })
  const uniqueName = uniqueNames(commandJobs.map(({ name }) => name))
  const fresh = entries.map((entry) => {
    const job: CronJobInput = {
      ...scheduleAndTarget(entry, place.runnerId, place.zone),
      name: uniqueName(programName(entry.command)),
      dedupeKey: entry.key,
      labels: [place.label],
      // Cron neither catches up nor gives up.
      policy: { missed: 'SKIP', pauseAfterLosses: 0 },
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
  return [...created, ...refused]
}

/** The arguments of `resume` that start these jobs and no other. One that has fired was paused on purpose. */
async function selectionToStart(context: Context, imported: Imported[], label: string): Promise<string[]> {
  const ids = new Set(imported.map(({ id }) => id))
  const paused = await jobRows(context, { status: ['PAUSED'] })
  const waits = ({ id, lastFire }: JobRowFragment) => ids.has(id) && (!lastFire || lastFire.manual)
  const waiting = paused.filter(waits)
  if (waiting.length === 0) return []
  if (paused.every((job) => waits(job) === (job.labels.includes(label) && !job.draft))) return ['--label', label]
  return mapWithProgress(context.terminal, 'Naming', waiting, (job) => referenceTo(context, job))
}
