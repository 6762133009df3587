import { setJobEnabled } from '../../commands/job/change-job.ts'
import { createJobs, duplicateJob } from '../../commands/job/create-jobs.ts'
import { deleteJob } from '../../commands/job/delete-job.ts'
import { updateJob } from '../../commands/job/update-job.ts'
import type { Job } from '../../domain/model.ts'
import { jobFields } from '../../spec/job.ts'
import { builder } from '../builder.ts'
import { clamped, sentAt } from '../field-options.ts'
import { ExceptInput } from './except.ts'
import { inputFields } from './from-spec.ts'
import { comingOccurrences } from './job.ts'
import { PolicyInput } from './policy.ts'
import { CronJob, dryRun, idempotencyKey, payloadOf } from './refs.ts'
import { ScheduleInput, USUAL_OCCURRENCES } from './schedule.ts'
import { TargetInput } from './target-input.ts'

const CronJobInput = builder.inputType('CronJobInput', {
  description: 'A new job.',
  fields: (t) => ({
    ...inputFields(t, jobFields),
    schedule: t.field({ type: ScheduleInput, required: true }),
    except: t.field({ type: ExceptInput }),
    target: t.field({ type: TargetInput, required: true }),
    policy: t.field({ type: PolicyInput }),
    enabled: t.boolean({ description: 'False creates it paused.' }),
  }),
})

export const CronJobPatch = builder.inputType('CronJobPatch', {
  description: 'What is left out is kept, and null clears an optional field. A schedule or target is replaced whole.',
  fields: (t) => ({
    ...inputFields(
      t,
      jobFields.map((field) => ({ ...field, required: false, api: undefined })),
    ),
    schedule: t.field({ type: ScheduleInput }),
    except: t.field({ type: ExceptInput, description: 'Replaced whole.' }),
    target: t.field({ type: TargetInput }),
    policy: t.field({ type: PolicyInput }),
  }),
})

const CreateCronJobInput = builder.inputType('CreateCronJobInput', {
  fields: (t) => ({
    job: t.field({ type: CronJobInput, required: true }),
    dryRun: t.boolean(dryRun),
    idempotencyKey: t.string(idempotencyKey),
  }),
})

const CreateCronJobsInput = builder.inputType('CreateCronJobsInput', {
  fields: (t) => ({
    jobs: t.field({ type: [CronJobInput], required: true, description: '1,000 at most.' }),
    dryRun: t.boolean(dryRun),
    idempotencyKey: t.string(idempotencyKey),
  }),
})

export const expectedVersion = {
  required: true,
  description: "The job's `version` as last read. Any other is DRIFT.",
} as const

const UpdateCronJobInput = builder.inputType('UpdateCronJobInput', {
  fields: (t) => ({
    id: t.id({ required: true }),
    expectedVersion: t.int(expectedVersion),
    patch: t.field({ type: CronJobPatch, required: true }),
    dryRun: t.boolean(dryRun),
    idempotencyKey: t.string(idempotencyKey),
  }),
})

const JobsFileInput = builder.inputType('JobsFileInput', {
  description: 'A jobs file, as `cronfire apply` reads it.',
  fields: (t) => ({
    label: t.string({ required: true, description: "Becomes the job's `lastFile`." }),
    madeJob: t.boolean({ description: 'It created the job, so a pause that the job was created with is its own.' }),
  }),
})

const SetCronJobEnabledInput = builder.inputType('SetCronJobEnabledInput', {
  fields: (t) => ({
    id: t.id({ required: true }),
    enabled: t.boolean({ required: true }),
    until: t.field({ type: 'DateTime', description: 'For a pause: when the job resumes by itself.' }),
    file: t.field({
      type: JobsFileInput,
      description:
        'Makes `enabled` the word of a file, which acts only when it changes and undoes no pause but its own.',
    }),
  }),
})

const DuplicateCronJobInput = builder.inputType('DuplicateCronJobInput', {
  fields: (t) => ({
    id: t.id({ required: true }),
    patch: t.field({ type: CronJobPatch, description: 'How the copy differs, as in an update. It has no dedupe key.' }),
    dueNow: t.boolean({ description: 'True makes it no draft, but an enabled one-time job that is due at once.' }),
    idempotencyKey: t.string(idempotencyKey),
  }),
})

/** `planned` is the job as it is or would be; `stored` is unset after a dry run. */
interface Planned {
  planned: Job
  stored: Job
  existed: boolean
}

const planOf = (job: Job | undefined, isDry: boolean | null | undefined) => ({
  planned: job,
  stored: isDry ? undefined : job,
})

function plannedPayload(name: string, description: string) {
  const ref = payloadOf<Planned>(name, description)
  builder.objectFields(ref, (t) => ({
    cronJob: t.expose('stored', { type: CronJob, nullable: true, description: 'Null after a refusal or a dry run.' }),
    nextOccurrences: t.field({
      type: ['DateTime'],
      description: 'The next five, also after a dry run.',
      resolve: ({ planned }, _, context) => (planned ? comingOccurrences(planned, context, USUAL_OCCURRENCES) : []),
    }),
  }))
  return ref
}

const CreateCronJobPayload = plannedPayload('CreateCronJobPayload', 'The new job.')
builder.objectField(CreateCronJobPayload, 'existed', (t) =>
  t.boolean({
    description:
      'This call made nothing: the job was there, under its `dedupeKey` or from an earlier `idempotencyKey`.',
    resolve: ({ existed }) => existed ?? false,
  }),
)

const UpdateCronJobPayload = plannedPayload('UpdateCronJobPayload', 'The replacement, which has a new id.')
builder.objectFields(UpdateCronJobPayload, (t) => ({
  cronJobId: t.id({
    nullable: true,
    description: 'The new id, to use from now on.',
    resolve: ({ stored }) => stored?.id,
  }),
  replacesCronJobId: t.id({ nullable: true, description: 'The old id.', resolve: ({ stored }) => stored?.replacesId }),
  replacedCronJob: t.field({
    type: CronJob,
    nullable: true,
    description: 'The old job, now cancelled.',
    resolve: ({ stored }, _, { load }) => load.job(stored?.replacesId),
  }),
  changedFields: t.stringList({
    description: 'What the patch changes, secrets included, also after a dry run.',
    resolve: ({ planned }) => planned?.changedFields ?? [],
  }),
}))

const CreateCronJobsPayload = payloadOf<{ jobs: Job[] }>('CreateCronJobsPayload', 'The new jobs.', 'parentSize')
builder.objectField(CreateCronJobsPayload, 'cronJobs', (t) =>
  t.field({
    type: [CronJob],
    items: 'parentSize',
    description: 'In the order given. Empty after a refusal or a dry run.',
    resolve: ({ jobs }) => jobs ?? [],
  }),
)

export const CronJobPayload = payloadOf<{ cronJob: Job }>('CronJobPayload', 'A job as it now stands.')
builder.objectField(CronJobPayload, 'cronJob', (t) => t.expose('cronJob', { type: CronJob, nullable: true }))

const DeleteCronJobInput = builder.inputType('DeleteCronJobInput', {
  fields: (t) => ({ id: t.id({ required: true }) }),
})

const DeleteCronJobPayload = payloadOf<{ deletedId: string }>('DeleteCronJobPayload', 'What was deleted.')
builder.objectField(DeleteCronJobPayload, 'deletedId', (t) => t.exposeID('deletedId', { nullable: true }))

builder.mutationFields((t) => ({
  deleteCronJob: t.field({
    type: DeleteCronJobPayload,
    access: 'editors',
    description: 'Deletes an ended job for good, with its whole lineage and all their fires, messages and runs.',
    args: { input: t.arg({ type: DeleteCronJobInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ deletedId: await deleteJob(caller, input) }),
  }),
  createCronJob: t.field({
    type: CreateCronJobPayload,
    access: 'authors',
    description: 'Creates a job. An enabled one needs a future occurrence.',
    args: { input: t.arg({ type: CreateCronJobInput, required: true }) },
    async resolve(_, { input: { job, ...options } }, { caller }) {
      const { jobs, made } = await createJobs(caller, { ...options, jobs: [job] }, () => ['job'])
      return { ...planOf(jobs[0], options.dryRun), existed: !jobs.some((job) => made.has(job)) }
    },
  }),
  createCronJobs: t.field({
    type: CreateCronJobsPayload,
    access: 'authors',
    description: 'Creates up to 1,000 jobs, all or none. Each bad one is named in `field`.',
    args: { input: t.arg({ type: CreateCronJobsInput, required: true }) },
    checksItself: 'jobs',
    size: ({ input }) => clamped(sentAt(input, 'jobs', 'length'), 1000, 1),
    async resolve(_, { input }, { caller }) {
      const { jobs } = await createJobs(caller, input, (index) => ['jobs', String(index)])
      return { jobs: input.dryRun ? [] : jobs }
    },
  }),
  updateCronJob: t.field({
    type: UpdateCronJobPayload,
    access: 'authors',
    description: 'Replaces a job: the old one is cancelled, and a new one with a new id carries on its history.',
    args: { input: t.arg({ type: UpdateCronJobInput, required: true }) },
    resolve: async (_, { input }, { caller }) => planOf(await updateJob(caller, input), input.dryRun),
  }),
  setCronJobEnabled: t.field({
    type: CronJobPayload,
    access: 'authors',
    description: 'Pauses a job, skipping its waiting fires; or resumes it, or enables a draft, from now on.',
    args: { input: t.arg({ type: SetCronJobEnabledInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ cronJob: await setJobEnabled(caller, input) }),
  }),
  duplicateCronJob: t.field({
    type: CronJobPayload,
    access: 'authors',
    description: "Copies any job into a draft of the caller's, without dedupe key, history or grants.",
    args: { input: t.arg({ type: DuplicateCronJobInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ cronJob: await duplicateJob(caller, input) }),
  }),
}))
