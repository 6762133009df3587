import type { EventKind } from '../../domain/events.ts'
import { isAtWork } from '../../domain/fire/results.ts'
import type * as Model from '../../domain/model.ts'
import { found } from '../../domain/refusal.ts'
import { SECOND } from '../../domain/time.ts'
import { formatCursor } from '../../feed/cursor.ts'
import type { FeedEvent } from '../../feed/feed.ts'
import { builder, enumOf } from '../builder.ts'
import { required } from '../loaders.ts'
import { FireStatus } from './fire.ts'
import { Confirmation, CronJob, checkedId, Fire, Message, Notification, WorkflowRun } from './refs.ts'
import { ResultStatus } from './result.ts'
import { SchedulerStatus } from './scheduler.ts'

export function eventOf<Kind extends EventKind>(name: string, description: string) {
  const ref = builder.objectRef<FeedEvent<Kind>>(name)
  builder.objectType(ref as unknown as ReturnType<typeof builder.objectRef<FeedEvent<EventKind>>>, {
    description: `${description} What it links to is as it stands now, which may be later than the event.`,
    fields: (t) => ({
      cursor: t.string({ description: 'Pass as `after` to resume behind this event.', resolve: formatCursor }),
      at: t.expose('at', { type: 'DateTime' }),
    }),
  })
  return ref
}

const FireStatusEvent = eventOf<'fire'>('FireStatusEvent', 'A fire was made or moved on.')
builder.objectFields(FireStatusEvent, (t) => ({
  from: t.field({
    type: FireStatus,
    nullable: true,
    description: "The previous event's `to`; null for a new fire.",
    resolve: ({ from }) => from,
  }),
  to: t.field({ type: FireStatus, resolve: ({ to }) => to }),
  resultStatus: t.field({
    type: ResultStatus,
    nullable: true,
    description: 'Set when `to` is FINISHED.',
    resolve: ({ resultStatus }) => resultStatus,
  }),
  late: t.boolean({
    description: 'The fire had finished, and now has a `lateResult`. `resultStatus` is still that of its result.',
    resolve: ({ from }) => from === 'FINISHED',
  }),
  fire: t.field({ type: Fire, resolve: ({ id }, _, { load }) => required(load.fire(id)) }),
}))

const CronJobChange = enumOf('CronJobChange', 'What happened to a job.', {
  CREATED: 'Also as a replacement or a draft.',
  REPLACED: '',
  PAUSED: '',
  RESUMED: '',
  GRANTS: 'Its grants have changed, or its ping URL.',
  ENDED: 'It became terminal, other than by replacement.',
  FIRING: 'It went from ACTIVE to FIRING.',
  IDLE: 'It went from FIRING to ACTIVE.',
  RESCHEDULED: 'A skip or a saved calendar moved its next fire.',
  HEALTH:
    'It began or ceased to fail, an open fire to need attention, or work to go on after its timeout. An acknowledgement or a mute of the job counts too.',
})

const CronJobEvent = eventOf<'job'>('CronJobEvent', 'A job was made or changed.')
builder.objectFields(CronJobEvent, (t) => ({
  change: t.field({ type: CronJobChange, resolve: ({ change }) => change }),
  cronJob: t.field({ type: CronJob, resolve: ({ id }, _, { load }) => required(load.job(id)) }),
}))

const WorkflowRunEvent = eventOf<'run'>('WorkflowRunEvent', 'A run began, or it or one of its steps moved on.')
builder.objectField(WorkflowRunEvent, 'workflowRun', (t) =>
  t.field({ type: WorkflowRun, resolve: ({ id }, _, { load }) => required(load.run(id)) }),
)

const NotificationEvent = eventOf<'notification'>('NotificationEvent', 'A notification was made.')
builder.objectField(NotificationEvent, 'notification', (t) =>
  t.field({ type: Notification, resolve: ({ id }, _, { load }) => required(load.notification(id)) }),
)

const MessageEvent = eventOf<'message'>('MessageEvent', 'A message was stored.')
builder.objectField(MessageEvent, 'message', (t) =>
  t.field({ type: Message, resolve: ({ id }, _, { load }) => required(load.message(id)) }),
)

const ConfirmationEvent = eventOf<'confirmation'>('ConfirmationEvent', 'A confirmation was requested or decided.')
builder.objectField(ConfirmationEvent, 'confirmation', (t) =>
  t.field({ type: Confirmation, resolve: ({ id }, _, { load }) => required(load.confirmation(id)) }),
)

const ofLineages = { description: 'These jobs and the rest of their lineages, also future replacements.' }

const FireEventFilter = builder.inputType('FireEventFilter', {
  description: 'An event must match all that is given.',
  fields: (t) => ({
    cronJobIds: t.idList(ofLineages),
    labels: t.stringList({ description: 'The newest job of the lineage has all of these.' }),
    resultStatus: t.field({
      type: [ResultStatus],
      description: 'Only the events that finish a fire with any of these.',
    }),
  }),
})

builder.queryField('eventCursor', (t) =>
  t.string({
    access: 'everyone',
    description: 'Query this together with your data, then subscribe with it as `after`, and no change is missed.',
    resolve: (_, __, context) => context.eventCursor(),
  }),
)

const activityOf = ({ status, heartbeatAt, progressAt, progressNote, attempts, lastError }: Model.Fire) =>
  JSON.stringify([status, heartbeatAt, progressAt, progressNote, attempts, lastError])

builder.subscriptionFields((t) => {
  const after = t.arg.string({ description: "An event's `cursor`, or `eventCursor`. By default, from now on." })
  const resolve = <T>(event: T) => event
  return {
    fireStatusChanged: t.field({
      type: FireStatusEvent,
      access: 'everyone',
      description: 'Each fire that is made, each change of its status, and each late result.',
      args: { filter: t.arg({ type: FireEventFilter }), after },
      subscribe: async (_, { filter, after }, { events }) =>
        events.follow('fire', after, {
          lineageIds: await events.lineagesOf(filter?.cronJobIds, 'filter', 'cronJobIds'),
          labels: filter?.labels,
          matches: ({ from, resultStatus }) =>
            !filter?.resultStatus ||
            (from !== 'FINISHED' && resultStatus !== null && filter.resultStatus.includes(resultStatus)),
        }),
      resolve,
    }),
    cronJobChanged: t.field({
      type: CronJobEvent,
      access: 'everyone',
      description: 'Each job that is made, and each change of its status, health or grants.',
      args: {
        cronJobIds: t.arg.idList(ofLineages),
        includeFiring: t.arg.boolean({
          defaultValue: true,
          description: 'False leaves out the changes between ACTIVE and FIRING.',
        }),
        after,
      },
      subscribe: async (_, { cronJobIds, includeFiring, after }, { events }) =>
        events.follow('job', after, {
          lineageIds: await events.lineagesOf(cronJobIds, 'cronJobIds'),
          matches: ({ change }) => includeFiring !== false || (change !== 'FIRING' && change !== 'IDLE'),
        }),
      resolve,
    }),
    workflowRunChanged: t.field({
      type: WorkflowRunEvent,
      access: 'everyone',
      description: 'Each workflow run that begins, and each change of it or its steps.',
      args: { workflowRunId: t.arg.id(), after },
      subscribe(_, { workflowRunId, after }, { events }) {
        const wanted = checkedId(workflowRunId, 'WorkflowRun', 'workflowRunId')
        return events.follow('run', after, { matches: ({ id }) => !wanted || id === wanted })
      },
      resolve,
    }),
    notificationCreated: t.field({
      type: NotificationEvent,
      access: 'everyone',
      description: 'Each new notification.',
      args: { after },
      subscribe: (_, { after }, { events }) => events.follow('notification', after),
      resolve,
    }),
    messageCreated: t.field({
      type: MessageEvent,
      access: 'everyone',
      description: 'Each new message, of one conversation or of all.',
      args: { conversationId: t.arg.string(), after },
      subscribe: (_, { conversationId, after }, { events }) =>
        events.follow('message', after, {
          homeOnly: conversationId != null,
          matches: (event) => conversationId == null || event.conversationId === conversationId.trim(),
        }),
      resolve,
    }),
    confirmationChanged: t.field({
      type: ConfirmationEvent,
      access: 'everyone',
      description: 'Each confirmation that is requested, approved, rejected or made obsolete. Expiry makes no event.',
      args: { after },
      subscribe: (_, { after }, { events }) => events.follow('confirmation', after),
      resolve,
    }),
    fireHeartbeat: t.field({
      type: Fire,
      access: 'everyone',
      description:
        'A fire now, and within a second of each heartbeat, progress or try, until it or its run ends. Not from the feed: it has no cursor.',
      args: { id: t.arg.id({ required: true }) },
      async subscribe(_, { id }, { find, load, events }) {
        const read = async () => found(await find.fire(checkedId(id, 'Fire')), 'fire')
        const goesOn = async (fire: Model.Fire) =>
          isAtWork({ fire, run: await load.run(fire.workflowRunId), steps: [] })
        return events.poll({ read, first: await read(), keyOf: activityOf, goesOn })
      },
      resolve,
    }),
    adminChanged: t.string({
      access: 'admins',
      description:
        'An opaque value now, and another within a second of each change to principals (other than a rotated token), channels or the signing secret. For admins. Not from the feed: it has no cursor.',
      subscribe: (_, __, { find, events }) =>
        events.poll({ read: async () => ({ digest: await find.adminDigest() }), keyOf: ({ digest }) => digest }),
      resolve: ({ digest }) => digest,
    }),
    schedulerChanged: t.field({
      type: SchedulerStatus,
      access: 'everyone',
      description: "The scheduler's status now, and every five seconds. Not from the feed: it has no cursor.",
      subscribe: (_, __, { find, events }) => events.poll({ read: () => find.scheduler(), everyMs: 5 * SECOND }),
      resolve,
    }),
  }
})
