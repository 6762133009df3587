import {
  decideCancellations,
  MOST_AT_ONCE,
  type PassedOver,
  requestCancellations,
  setJobsEnabled,
} from '../../commands/job/many-jobs.ts'
import type * as Model from '../../domain/model.ts'
import { builder } from '../builder.ts'
import { clamped, type SentArguments, sentAt } from '../field-options.ts'
import { Confirmation, CronJob, idempotencyKey, payloadOf } from './refs.ts'

const PassedOverJob = builder.objectRef<PassedOver>('PassedOverJob').implement({
  description: 'A job that was left as it is.',
  fields: (t) => ({ cronJob: t.expose('job', { type: CronJob }), reason: t.exposeString('reason') }),
})

const Payload = payloadOf<{ passedOver: PassedOver[]; confirmations?: Model.Confirmation[] }>(
  'ManyCronJobsPayload',
  'What became of many jobs. All that are not passed over are as was asked.',
  'parentSize',
)
builder.objectFields(Payload, (t) => ({
  passedOver: t.field({ type: [PassedOverJob], items: 'parentSize', resolve: ({ passedOver }) => passedOver ?? [] }),
  confirmations: t.field({
    type: [Confirmation],
    items: 'parentSize',
    description: 'The requests that `cancelCronJobs` has filed.',
    resolve: ({ confirmations }) => confirmations ?? [],
  }),
}))

const ids = (what: string) => ({ required: true, description: `${what} ${MOST_AT_ONCE} at most.` }) as const

const SetCronJobsEnabledInput = builder.inputType('SetCronJobsEnabledInput', {
  fields: (t) => ({ ids: t.idList(ids('Any id of each lineage.')), enabled: t.boolean({ required: true }) }),
})

const CancelCronJobsInput = builder.inputType('CancelCronJobsInput', {
  fields: (t) => ({
    ids: t.idList(ids('A job that has been replaced since is passed over.')),
    reason: t.string({ description: "Becomes each job's `cancellationReason`." }),
    idempotencyKey: t.string(idempotencyKey),
  }),
})

const DecideCancellationsInput = builder.inputType('DecideCancellationsInput', {
  fields: (t) => ({
    ids: t.idList(ids('Confirmations whose action is CANCEL.')),
    approve: t.boolean({ required: true, description: 'False rejects them.' }),
  }),
})

const forMany = {
  type: Payload,
  access: 'editors',
  size: ({ input }: SentArguments) => clamped(sentAt(input, 'ids', 'length'), MOST_AT_ONCE, 1),
} as const

builder.mutationFields((t) => ({
  setCronJobsEnabled: t.field({
    ...forMany,
    description: 'Pauses or resumes many jobs, and passes over drafts and those that cannot. For admins and editors.',
    args: { input: t.arg({ type: SetCronJobsEnabledInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ passedOver: await setJobsEnabled(caller, input) }),
  }),
  cancelCronJobs: t.field({
    ...forMany,
    description: 'Asks to cancel many jobs. Nothing happens until `decideCancellations`. For admins and editors.',
    args: { input: t.arg({ type: CancelCronJobsInput, required: true }) },
    resolve: (_, { input }, { caller }) => requestCancellations(caller, input),
  }),
  decideCancellations: t.field({
    ...forMany,
    description: 'Approves or rejects many requests to cancel a job with one decision. For admins and editors.',
    args: { input: t.arg({ type: DecideCancellationsInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ passedOver: await decideCancellations(caller, input) }),
  }),
}))
