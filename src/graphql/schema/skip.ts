import { restoreSkips, skipNextOccurrence } from '../../commands/job/change-job.ts'
import type { Job } from '../../domain/model.ts'
import { builder } from '../builder.ts'
import { CronJobPayload } from './job-mutations.ts'
import { CronJob, payloadOf } from './refs.ts'

const SkipNextOccurrenceInput = builder.inputType('SkipNextOccurrenceInput', {
  fields: (t) => ({
    id: t.id({ required: true }),
    occurrence: t.field({
      type: 'DateTime',
      description: "The job's `nextFireAt` as last read. With it a repeat skips nothing more, and any other is DRIFT.",
    }),
  }),
})

const RestoreSkippedOccurrencesInput = builder.inputType('RestoreSkippedOccurrencesInput', {
  fields: (t) => ({ id: t.id({ required: true }) }),
})

const Payload = payloadOf<{ job: Job; skipped: Date }>('SkipNextOccurrencePayload', 'The job, and what it skips.')
builder.objectFields(Payload, (t) => ({
  cronJob: t.expose('job', { type: CronJob, nullable: true }),
  skipped: t.expose('skipped', { type: 'DateTime', nullable: true }),
}))

builder.mutationFields((t) => ({
  skipNextOccurrence: t.field({
    type: Payload,
    access: 'authors',
    description: 'Leaves out the occurrence that a job waits for. The job keeps its id and version, and stays active.',
    args: { input: t.arg({ type: SkipNextOccurrenceInput, required: true }) },
    resolve: (_, { input }, { caller }) => skipNextOccurrence(caller, input),
  }),
  restoreSkippedOccurrences: t.field({
    type: CronJobPayload,
    access: 'authors',
    description: 'Takes back the skips of occurrences that have not passed yet.',
    args: { input: t.arg({ type: RestoreSkippedOccurrencesInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ cronJob: await restoreSkips(caller, input) }),
  }),
}))
