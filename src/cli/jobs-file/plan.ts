import { accepted, RefusedError } from '../../client/index.ts'
import type { Context } from '../context.ts'
import { checkJobs } from '../create-jobs.ts'
import { findByKey, isLive } from '../find.ts'
import type { CronJobInput, CronJobPatch, JobDefinitionFragment, UserErrorFragment } from '../generated/graphql.ts'
import { mapWithProgress } from '../paging.ts'
import { enabledChange } from './enabled.ts'
import { exceptConverter, UnknownCalendar } from './except.ts'
import { filePath } from './paths.ts'
import type { Problem } from './problem.ts'
import type { Source } from './read.ts'
import { type JobSpec, POLICY_FIELDS } from './schema.ts'
import { isAboutWhatIsToBe, namesCalendarToBe } from './to-be.ts'
import { type IsPending, isAboutRunnerToBe, MissingReference, scheduleInput, targetConverter } from './to-input.ts'
import { isOwnerLabel, scheduleSpec } from './to-spec.ts'

type Job = JobDefinitionFragment

export type Step =
  | { action: 'create'; spec: JobSpec; input: CronJobInput }
  | { action: 'update'; spec: JobSpec; job: Job; patch: CronJobPatch; changedFields: string[] }
  | { action: 'unchanged' | 'ended'; spec: JobSpec; job: Job }

export interface PlanOptions {
  /** The label of the jobs that this file makes. */
  owner?: string
  dryRun?: boolean
  /** Only what can be read is compared, so neither secrets nor the right to save are needed. */
  onlyReads?: boolean
  isPending?: IsPending
  /** Those of the rest of the file, to be reported with the jobs'. */
  problems?: Problem[]
}

/** A policy that puts every field back to the server's default. */
export const DEFAULT_POLICY = Object.fromEntries(POLICY_FIELDS.map((field) => [field, null]))

/** What each job of the file needs. The server has checked every step, and no job has been touched. */
export async function plan(context: Context, source: Source, options: PlanOptions): Promise<Step[]> {
  const { owner, dryRun, onlyReads = false, isPending = () => false } = options
  const toTarget = targetConverter(context, { dryRun, withoutSecrets: onlyReads, isPending })
  const toExcept = exceptConverter(context.client, isPending)
  const { jobs: specs, name: fileName } = source.file
  const problems = [...(options.problems ?? [])]

  async function compare(job: Job, patch: CronJobPatch): Promise<string[]> {
    const readable = async () =>
      accepted(await context.client.compareCronJob({ input: { id: job.id, patch } })).changedFields
    if (onlyReads) return readable()
    return changesOf(context, job, patch).catch((error) => {
      const isEarly =
        error instanceof RefusedError &&
        error.userErrors.every(({ field }) => isAboutWhatIsToBe(patch, field, isPending))
      return isEarly ? readable() : Promise.reject(error)
    })
  }

  async function stepFor(spec: JobSpec): Promise<Step> {
    const job = await findByKey(context, spec.key)
    if (job && hasRunItsCourse(job, spec)) return { action: 'ended', spec, job }
    const { key, description = null, labels = [], policy, maxRuns = null, expiresAt = null, templates = false } = spec
    const except = await toExcept(spec.except)
    const [schedule, target] = [scheduleInput(spec.schedule), await toTarget(spec.target)]
    const definition = { name: spec.name ?? key, description, schedule, except, target, templates, maxRuns, expiresAt }
    if (!job || !isLive(job)) {
      const input = { ...definition, dedupeKey: key, labels: owner ? [...labels, owner] : labels, policy }
      return { action: 'create', spec, input: { ...input, enabled: spec.enabled !== false && !spec.startPaused } }
    }
    // A named file adopts the job, with a key to prune it by. One without a name may be a mere copy.
    const belonging =
      fileName && owner
        ? { labels: [...labels, owner], dedupeKey: job.dedupeKey ?? key }
        : { labels: [...labels, ...job.labels.filter(isOwnerLabel)] }
    const patch = { ...definition, ...belonging, policy: { ...DEFAULT_POLICY, ...policy } }
    const changedFields = await compare(job, patch)
    const waits = namesCalendarToBe(except) || isPending('pools', policy?.pool)
    if (enabledChange(job, spec) === 'resume' && !onlyReads && !waits) await requireOccurrence(context, job, patch)
    return changedFields.length > 0
      ? { action: 'update', spec, job, patch, changedFields }
      : { action: 'unchanged', spec, job }
  }

  const steps = await mapWithProgress(context.terminal, 'Comparing', [...specs.entries()], ([index, spec]) =>
    stepFor(spec).catch((error) => {
      if (error instanceof RefusedError) problems.push(...error.userErrors.map((each) => toProblem(each, index, spec)))
      else if (error instanceof MissingReference) {
        problems.push({ path: ['jobs', index, 'target', ...error.path], message: error.message })
      } else if (error instanceof UnknownCalendar) {
        problems.push({ path: ['jobs', index, 'except', 'calendars', error.position], message: error.message })
      } else throw error
      return undefined
    }),
  )

  const creations = steps.flatMap((step, index) => (step?.action === 'create' && !onlyReads ? { ...step, index } : []))
  const errors = await checkJobs(
    context,
    creations.map(({ input }) => input),
  )
  for (const [position, { index, spec, input }] of creations.entries()) {
    const real = errors[position]?.filter(({ field }) => !isAboutWhatIsToBe(input, field, isPending)) ?? []
    problems.push(...real.map((error) => toProblem(error, index, spec)))
  }
  if (problems.length > 0) throw source.failure(problems)
  return steps.filter((step) => step !== undefined)
}

/** The fields that a patch would change. Only the server can tell, as it alone knows the secrets and the defaults. */
export async function changesOf({ client }: Context, job: Pick<Job, 'id' | 'version'>, patch: CronJobPatch) {
  try {
    return (await client.updateCronJob({ id: job.id, expectedVersion: job.version, patch, dryRun: true })).changedFields
  } catch (error) {
    const lacksRunner = error instanceof RefusedError && isAboutRunnerToBe(patch.target, error.userErrors[0]?.field)
    if (lacksRunner) return ['target']
    throw error
  }
}

async function requireOccurrence({ client }: Context, { id, version }: Job, patch: CronJobPatch) {
  const update = {
    id,
    expectedVersion: version,
    patch: { ...patch, target: undefined, templates: undefined },
    dryRun: true,
  }
  if ((await client.updateCronJob(update)).nextOccurrences.length > 0) return
  const message = 'No occurrence is left, so the job cannot be resumed. Give it a later time, or take it out.'
  throw new RefusedError([{ code: 'INVALID_INPUT', field: ['input', 'patch', 'schedule'], message }])
}

/** A job that ended by itself is not made again, unless the file gives it other times. */
function hasRunItsCourse(job: Job, spec: JobSpec): boolean {
  if (isLive(job) || job.status === 'CANCELLED') return false
  const stored = scheduleSpec(job.schedule)
  const same = (a?: string | null, b?: string | null) => (a ? Date.parse(a) : null) === (b ? Date.parse(b) : null)
  return (
    // A rule may end by its COUNT or UNTIL, and an expression of another dialect by its years.
    (stored.rule === undefined || stored.rule.trim() === spec.schedule.rule?.trim()) &&
    (stored.dialect === undefined || stored.cron === spec.schedule.cron) &&
    same(stored.at, spec.schedule.at) &&
    same(stored.endAt, spec.schedule.endAt) &&
    same(job.expiresAt, spec.expiresAt) &&
    (job.maxRuns ?? undefined) === spec.maxRuns
  )
}

function toProblem({ field, message }: UserErrorFragment, index: number, spec: JobSpec): Problem {
  const inJob = field?.slice(field[1] === 'jobs' ? 3 : 2) ?? []
  return { path: ['jobs', index, ...filePath(inJob, spec)], message }
}
