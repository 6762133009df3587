import { RefusedError } from '../../client/index.ts'
import { agentId } from '../agents.ts'
import type { Context } from '../context.ts'
import { checkJobs, createJobs } from '../create-jobs.ts'
import { findByKey, isLive, jobDefinitions, jobRows, LIVE, referenceTo } from '../find.ts'
import type { CronJobInput, JobDefinitionFragment, JobRowFragment } from '../generated/graphql.ts'
import { isOwnerLabel } from '../jobs-file/to-spec.ts'
import { describeUserError } from '../output/failure.ts'
import { mapWithProgress } from '../paging.ts'
import { findPredecessors, groupBy, lineOf, wholeOf, workOf } from './changed-lines.ts'
import { findOwnJobs } from './known-lines.ts'
import type { Entry, Rejection } from './parse.ts'
import {
  isImportKey,
  type KeyedEntry,
  keyFrom,
  programName,
  scheduleAndTarget,
  uniqueNames,
  withKeys,
} from './to-jobs.ts'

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
  /** The jobs file that lists an updated job. */
  jobsFile?: string
  /** Jobs of other crontabs that run a new job's command. */
  twins?: string[]
}

type Job = JobDefinitionFragment
type Place = Destination & { runnerId: string }

/** Gives each entry a job. One that the server refuses does not hold up the others. */
export async function importEntries(context: Context, entries: Entry[], destination: Destination) {
  const { client, terminal } = context
  const place = { ...destination, runnerId: await agentId(client, destination.agent) }
  const keyed = withKeys(entries, place.agent)
  const found = await mapWithProgress(terminal, 'Comparing', keyed, ({ key }) => findLive(context, key))
  const byKey = new Map(keyed.flatMap(({ key }, index) => (found[index] ? [[key, found[index]]] : [])))
  const earlier = await importedJobs(context, place.runnerId)
  const own = await findOwnJobs(context, keyed, earlier, byKey)
  const taken = new Set([...own.values()].map(({ id }) => id))
  const isFree = ({ id }: Job) => !taken.has(id)
  const isFromHere = ({ labels }: Job) => labels.includes(place.label) || labels.includes(place.source)

  const unknown = place.changed === 'ADD' ? [] : keyed.filter((entry) => !own.has(entry))
  const predecessors = findPredecessors(unknown, earlier.filter(isFree).filter(isFromHere))
  for (const { id } of predecessors.values()) taken.add(id)
  // One crontab may come under two labels, as from a file and from a pipe.
  for (const entry of unknown) {
    const job = byKey.get(entry.key)
    if (!job || !isFree(job) || predecessors.has(entry)) continue
    predecessors.set(entry, job)
    taken.add(job.id)
  }

  const paired = keyed.flatMap((entry) => {
    const job = own.get(entry) ?? predecessors.get(entry)
    return job ? { entry, job } : []
  })
  const compared = await mapWithProgress(terminal, 'Updating', paired, async ({ entry, job }) =>
    own.has(entry) || place.changed === 'REPLACE' ? reconcile(context, entry, job, place) : undecided(entry, job),
  )
  const fresh = keyed.filter((entry) => !own.has(entry) && !predecessors.has(entry))
  const rekeyed = await mapWithProgress(terminal, 'Comparing', fresh, async (entry) =>
    byKey.has(entry.key) ? { ...entry, key: await unusedKeyAfter(context, entry.key) } : entry,
  )
  const left = earlier.filter(isFree)
  const elsewhere = left.filter((job) => !isFromHere(job))
  const outcomes = [...compared, ...(await create(context, rekeyed, place, elsewhere))]

  const imported = outcomes.filter((outcome) => 'outcome' in outcome)
  return {
    imported,
    refused: outcomes.filter((outcome) => 'cause' in outcome),
    strays: left.filter(isFromHere).map(({ name }) => name),
    toStart: await selectionToStart(context, imported, place.label),
  }
}

async function findLive(context: Context, key: string): Promise<Job | undefined> {
  const job = await findByKey(context, key)
  return job && isLive(job) ? job : undefined
}

async function unusedKeyAfter(context: Context, used: string): Promise<string> {
  const key = keyFrom(used)
  return (await findLive(context, key)) ? unusedKeyAfter(context, key) : key
}

async function importedJobs(context: Context, runnerId: string): Promise<Job[]> {
  const jobs = await jobDefinitions(context, { status: LIVE, targetKind: 'COMMAND', agentId: runnerId })
  return jobs.filter(({ dedupeKey }) => dedupeKey && isImportKey(dedupeKey))
}

function inWords(job: Job): string {
  const { expression, command } = lineOf(job)
  return `${expression} ${command}`
}

/** Lines leave a crontab once they are imported, and crontabs share labels, so no likeness proves a change. */
function undecided(entry: Entry, job: Job): Rejection {
  const difference = wholeOf(lineOf(job)) === wholeOf(entry) ? ', with other variables' : ''
  return {
    line: entry.line,
    cause: `it may be a new line, or a change of the job ${job.name} (${inWords(job)}${difference})`,
    hint: 'Import again with --changed replace to change that job, or with --changed add to have both.',
  }
}

/** Compares a line with its job, and updates the job if asked to. It keeps its key, which a jobs file may hold. */
async function reconcile({ client }: Context, entry: Entry, job: Job, place: Place): Promise<Imported | Rejection> {
  const writes = place.changed === 'REPLACE'
  const jobsFile = job.lastFile ?? job.labels.find(isOwnerLabel)
  try {
    const patch = patchOf(entry, job, place)
    const update = { id: job.id, expectedVersion: job.version, patch, dryRun: !writes }
    const { changedFields, cronJob } = await client.updateCronJob(update)
    return writes && changedFields.length > 0
      ? { ...entry, outcome: 'updated', name: job.name, id: cronJob?.id, differsIn: [], was: inWords(job), jobsFile }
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

async function create(
  context: Context,
  entries: KeyedEntry[],
  place: Place,
  elsewhere: Job[],
): Promise<(Imported | Rejection)[]> {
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
  const byWork = groupBy(elsewhere, (job) => workOf(lineOf(job)))
  const created = valid.map(
    ({ entry, job }, index): Imported => ({
      ...entry,
      outcome: 'imported',
      name: job.name,
      id: ids[index],
      differsIn: [],
      twins: byWork.get(workOf(entry))?.map((twin) => `${twin.name} (${lineOf(twin).expression})`),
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
