import { decide } from '../../commands/job/decide-confirmation.ts'
import { requestConfirmation } from '../../commands/job/request-confirmation.ts'
import { statusAt } from '../../domain/job/confirmation.ts'
import type * as Model from '../../domain/model.ts'
import { confirmationListing } from '../../store/listings.ts'
import { builder, enumOf } from '../builder.ts'
import { connectionOf, listPage, pageArgs } from '../connection.ts'
import { required } from '../loaders.ts'
import { expectedVersion } from './job-mutations.ts'
import { Confirmation, CronJob, checkedId, Fire, idempotencyKey, Node, Principal, payloadOf } from './refs.ts'

const ConfirmationStatus = enumOf('ConfirmationStatus', 'Only a pending confirmation can be decided.', {
  PENDING: 'Nothing has been done yet.',
  APPROVED: 'The action was carried out.',
  REJECTED: '',
  EXPIRED: 'Nobody decided within 24 hours.',
  OBSOLETE: 'It can no longer be approved; `obstacle` says why.',
})

const ConfirmationAction = enumOf('ConfirmationAction', 'What approval does.', {
  CANCEL: '',
  RUN_NOW: '',
  STOP_FIRE: '',
  RETRY_FIRE: '',
  CANCEL_WORKFLOW_RUN: '',
  BACKFILL: '',
  RESUME_WORKFLOW_RUN: '',
})

const fireIdOf = (confirmation?: Model.Confirmation) => confirmation?.madeFireId ?? confirmation?.subjectFireId
const whichFire = 'The fire that approval made, or else the one that it concerns.'

Confirmation.implement({
  description: 'A request that waits for an admin or editor. An agent can ask, but never approve.',
  interfaces: [Node],
  fields: (t) => ({
    action: t.expose('action', { type: ConfirmationAction }),
    status: t.field({ type: ConfirmationStatus, resolve: (confirmation, _, { now }) => statusAt(confirmation, now) }),
    summary: t.exposeString('summary', { description: 'What approving will do, for a person to read.' }),
    reason: t.exposeString('reason', { nullable: true, description: "The requester's reason to cancel." }),
    obstacle: t.exposeString('obstacle', { nullable: true, description: 'Why it can no longer be approved.' }),
    cronJob: t.field({ type: CronJob, resolve: ({ cronJobId }, _, { load }) => required(load.job(cronJobId)) }),
    fire: t.field({
      type: Fire,
      nullable: true,
      description: whichFire,
      resolve: (row, _, { load }) => load.fire(fireIdOf(row)),
    }),
    requestedBy: t.field({
      type: Principal,
      resolve: (row, _, { load }) => required(load.principal(row.requestedById)),
    }),
    decidedBy: t.field({
      type: Principal,
      nullable: true,
      resolve: (row, _, { load }) => load.principal(row.decidedById),
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    expiresAt: t.expose('expiresAt', { type: 'DateTime' }),
    decidedAt: t.expose('decidedAt', { type: 'DateTime', nullable: true }),
  }),
})

export const ConfirmationPayload = payloadOf<{ confirmation: Model.Confirmation }>(
  'ConfirmationPayload',
  'A confirmation as it now stands.',
)
builder.objectFields(ConfirmationPayload, (t) => ({
  confirmation: t.expose('confirmation', { type: Confirmation, nullable: true }),
  cronJob: t.field({
    type: CronJob,
    nullable: true,
    resolve: ({ confirmation }, _, { load }) => load.job(confirmation?.cronJobId),
  }),
  fire: t.field({
    type: Fire,
    nullable: true,
    description: 'Once approved: the fire that was made or stopped.',
    resolve: ({ confirmation }, _, { load }) =>
      confirmation?.status === 'APPROVED' ? load.fire(fireIdOf(confirmation)) : null,
  }),
}))

const CancelCronJobInput = builder.inputType('CancelCronJobInput', {
  fields: (t) => ({
    id: t.id({ required: true }),
    expectedVersion: t.int(expectedVersion),
    reason: t.string({ description: "Becomes the job's `cancellationReason`." }),
    idempotencyKey: t.string(idempotencyKey),
  }),
})

const RunCronJobNowInput = builder.inputType('RunCronJobNowInput', {
  fields: (t) => ({
    id: t.id({ required: true }),
    expectedVersion: t.int(expectedVersion),
    idempotencyKey: t.string(idempotencyKey),
  }),
})

const repeatableId = (name: string) =>
  builder.inputType(name, {
    fields: (t) => ({ id: t.id({ required: true }), idempotencyKey: t.string(idempotencyKey) }),
  })

const FireActionInput = repeatableId('FireActionInput')

const DecideConfirmationInput = builder.inputType('DecideConfirmationInput', {
  fields: (t) => ({ id: t.id({ required: true }) }),
})

builder.mutationFields((t) => {
  const request = (action: Model.ConfirmationAction, type: typeof FireActionInput, description: string) =>
    t.field({
      type: ConfirmationPayload,
      access: 'authors',
      description: `${description} Nothing happens until the confirmation is approved.`,
      args: { input: t.arg({ type, required: true }) },
      resolve: async (_, { input }, { caller }) => ({ confirmation: await requestConfirmation(caller, action, input) }),
    })
  const decision = (status: 'APPROVED' | 'REJECTED', description: string) =>
    t.field({
      type: ConfirmationPayload,
      access: 'editors',
      description,
      args: { input: t.arg({ type: DecideConfirmationInput, required: true }) },
      resolve: async (_, { input }, { caller }) => ({ confirmation: await decide(caller, input.id, status) }),
    })
  return {
    cancelCronJob: request('CANCEL', CancelCronJobInput, 'Asks to cancel a job for good.'),
    runCronJobNow: request(
      'RUN_NOW',
      RunCronJobNowInput,
      'Asks to fire an active or paused job once, outside its schedule.',
    ),
    stopFire: request('STOP_FIRE', FireActionInput, 'Asks to end an open fire, or the open run that it started.'),
    retryFire: request(
      'RETRY_FIRE',
      FireActionInput,
      "Asks to make up for a lost fire, with a manual one to the job's current target that keeps its `scheduledFor` and `webhook-id`. A fire that is still being tried with the settings from before an edit is stopped for it.",
    ),
    cancelWorkflowRun: request(
      'CANCEL_WORKFLOW_RUN',
      repeatableId('CancelWorkflowRunInput'),
      'Asks to end an open workflow run.',
    ),
    resumeWorkflowRun: request(
      'RESUME_WORKFLOW_RUN',
      repeatableId('ResumeWorkflowRunInput'),
      'Asks to go on from where a run failed or was cancelled: a retry of its fire, whose run keeps the steps that succeeded.',
    ),
    approveConfirmation: decision(
      'APPROVED',
      'Checks drift and state again and carries the action out, once. Approving again returns the same outcome.',
    ),
    rejectConfirmation: decision('REJECTED', 'Closes a confirmation without doing anything.'),
  }
})

const ConfirmationConnection = connectionOf(Confirmation, { counted: true })

builder.queryFields((t) => ({
  confirmation: t.field({
    type: Confirmation,
    nullable: true,
    access: 'everyone',
    description: 'A confirmation by its id.',
    args: { id: t.arg.id({ required: true }) },
    resolve: (_, { id }, { find }) => find.confirmation(checkedId(id, 'Confirmation')),
  }),
  confirmations: t.field({
    type: ConfirmationConnection,
    access: 'everyone',
    description: 'Confirmations, newest first. `status: [PENDING]` gives those that wait for a person.',
    args: { status: t.arg({ type: [ConfirmationStatus] }), cronJobId: t.arg.id(), ...pageArgs(t.arg) },
    resolve(_, { status, cronJobId, ...page }, context) {
      const filter = { status, cronJobId: checkedId(cronJobId, 'CronJob', 'cronJobId') }
      return listPage<Model.Confirmation>(context, 'Confirmation', page, confirmationListing(filter, context.now))
    },
  }),
}))
