import { stop } from '../../commands/backfill.ts'
import { requestConfirmation } from '../../commands/job/request-confirmation.ts'
import { madeBy } from '../../domain/backfill/backfill.ts'
import { MAX_CONCURRENCY } from '../../domain/backfill/request.ts'
import type * as Model from '../../domain/model.ts'
import { backfillListing } from '../../store/listings.ts'
import { builder, enumOf } from '../builder.ts'
import { connectionOf, listPage, pageArgs } from '../connection.ts'
import { required } from '../loaders.ts'
import { ConfirmationPayload } from './confirmation.ts'
import { eventOf } from './events.ts'
import { expectedVersion } from './job-mutations.ts'
import { Confirmation, CronJob, checkedId, Fire, idempotencyKey, Node, payloadOf } from './refs.ts'

const BackfillStatus = enumOf('BackfillStatus', 'How far a backfill has come.', {
  RUNNING: '',
  COMPLETED: 'Each of its fires has ended, with any result.',
  STOPPED: 'It makes no more fires; `note` says why. Those that had begun go on.',
})

const Backfill = builder.objectRef<Model.Backfill>('Backfill').implement({
  description: 'Runs the occurrences of a past span as manual fires, oldest first.',
  interfaces: [Node],
  fields: (t) => ({
    cronJob: t.field({
      type: CronJob,
      description: 'The job that it was approved for, which may since have been replaced.',
      resolve: ({ cronJobId }, _, { load }) => required(load.job(cronJobId)),
    }),
    status: t.expose('status', { type: BackfillStatus }),
    note: t.exposeString('note', { nullable: true, description: 'Why it waits, or why it was stopped.' }),
    from: t.expose('from', { type: 'DateTime' }),
    until: t.expose('until', { type: 'DateTime', description: 'Not included.' }),
    concurrency: t.exposeInt('concurrency'),
    rerun: t.exposeBoolean('rerun'),
    total: t.exposeInt('total', { description: 'How many occurrences it is to run: the sum of the next five fields.' }),
    succeeded: t.exposeInt('succeeded'),
    failed: t.exposeInt('failed', { description: 'Its fires that were lost.' }),
    skipped: t.exposeInt('skipped', { description: 'Its fires that were stopped, or that their agent skipped.' }),
    running: t.int({ description: 'Its open fires.', resolve: ({ openFireIds }) => openFireIds.length }),
    remaining: t.int({
      description: 'The occurrences for which it has made no fire.',
      resolve: (backfill) => backfill.total - madeBy(backfill),
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was approved.' }),
    finishedAt: t.expose('finishedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'Set once it makes no more fires, and none is open.',
    }),
  }),
})

builder.objectField(Fire, 'backfill', (t) =>
  t.field({
    type: Backfill,
    nullable: true,
    description: 'The backfill that made it.',
    resolve: ({ backfillId }, _, { find }) => find.backfill(backfillId),
  }),
)

const started = { type: Backfill, nullable: true, description: 'Once approved: the backfill that it started.' } as const

builder.objectField(Confirmation, 'backfill', (t) =>
  t.field({ ...started, resolve: ({ backfill }, _, { load }) => load.backfill(backfill?.id) }),
)

builder.objectField(ConfirmationPayload, 'backfill', (t) =>
  t.field({ ...started, resolve: ({ confirmation }, _, { load }) => load.backfill(confirmation?.backfill?.id) }),
)

const BackfillCronJobInput = builder.inputType('BackfillCronJobInput', {
  fields: (t) => ({
    id: t.id({ required: true }),
    expectedVersion: t.int(expectedVersion),
    from: t.field({ type: 'DateTime', required: true, description: 'It may lie before the job was made.' }),
    until: t.field({ type: 'DateTime', required: true, description: 'Not included, and not in the future.' }),
    concurrency: t.int({ defaultValue: 1, description: `How many run at a time, ${MAX_CONCURRENCY} at most.` }),
    rerun: t.boolean({ defaultValue: false, description: 'Also the occurrences that have succeeded.' }),
    idempotencyKey: t.string(idempotencyKey),
  }),
})

const StopBackfillInput = builder.inputType('StopBackfillInput', { fields: (t) => ({ id: t.id({ required: true }) }) })

const BackfillPayload = payloadOf<{ backfill: Model.Backfill }>('BackfillPayload', 'A backfill as it now stands.')
builder.objectField(BackfillPayload, 'backfill', (t) => t.expose('backfill', { type: Backfill, nullable: true }))

builder.mutationFields((t) => ({
  backfillCronJob: t.field({
    type: ConfirmationPayload,
    access: 'authors',
    description:
      'Asks to run the occurrences of a past span. Nothing happens until the confirmation, which states their number, is approved.',
    args: { input: t.arg({ type: BackfillCronJobInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({
      confirmation: await requestConfirmation(caller, 'BACKFILL', input),
    }),
  }),
  stopBackfill: t.field({
    type: BackfillPayload,
    access: 'authors',
    description: 'Has a backfill make no more fires, at once. Those that have been tried or claimed go on.',
    args: { input: t.arg({ type: StopBackfillInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ backfill: await stop(caller, input.id) }),
  }),
}))

const BackfillConnection = connectionOf(Backfill)

builder.queryFields((t) => ({
  backfill: t.field({
    type: Backfill,
    nullable: true,
    access: 'everyone',
    description: 'A backfill by its id.',
    args: { id: t.arg.id({ required: true }) },
    resolve: (_, { id }, { find }) => find.backfill(checkedId(id, 'Backfill')),
  }),
  backfills: t.field({
    type: BackfillConnection,
    access: 'everyone',
    description: "Backfills, newest first: those of a job's lineage, or all.",
    args: { status: t.arg({ type: [BackfillStatus] }), cronJobId: t.arg.id(), ...pageArgs(t.arg) },
    resolve(_, { status, cronJobId, ...page }, context) {
      const filter = { status, cronJobId: checkedId(cronJobId, 'CronJob', 'cronJobId') }
      return listPage<Model.Backfill>(context, 'Backfill', page, backfillListing(filter))
    },
  }),
}))

const BackfillEvent = eventOf<'backfill'>('BackfillEvent', 'A backfill began, moved on or ended.')
builder.objectField(BackfillEvent, 'backfill', (t) =>
  t.field({ type: Backfill, resolve: ({ id }, _, { load }) => required(load.backfill(id)) }),
)

builder.subscriptionField('backfillChanged', (t) =>
  t.field({
    type: BackfillEvent,
    access: 'everyone',
    description: 'Each backfill that begins, and each change of its progress.',
    args: {
      cronJobIds: t.arg.idList({ description: 'Only those of these jobs and the rest of their lineages.' }),
      after: t.arg.string({ description: "An event's `cursor`, or `eventCursor`. By default, from now on." }),
    },
    subscribe: async (_, { cronJobIds, after }, { events }) =>
      events.follow('backfill', after, { lineageIds: await events.lineagesOf(cronJobIds, 'cronJobIds') }),
    resolve: (event) => event,
  }),
)
