import { deleteChannel, saveChannel } from '../../commands/operate.ts'
import { originOf } from '../../domain/job/target.ts'
import type * as Model from '../../domain/model.ts'
import { notificationListing } from '../../store/listings.ts'
import { builder, enumOf } from '../builder.ts'
import { connectionOf, listPage, pageArgs } from '../connection.ts'
import { FEW } from '../field-options.ts'
import { required } from '../loaders.ts'
import { CronJob, checkedId, Fire, Node, Notification, payloadOf } from './refs.ts'

const NotificationKind = enumOf('NotificationKind', 'What a notification is about.', {
  LOSS: 'Work that should have happened did not, or nobody knows whether it did.',
  SKIP: "An occurrence was skipped by the job's policy or by its agent.",
  AUTO_PAUSE: 'The job paused itself.',
  RECOVERY: 'The job succeeded again after losses.',
})

Notification.implement({
  description: 'Something that the operator should know. It is stored once, and holds no content.',
  interfaces: [Node],
  fields: (t) => ({
    kind: t.expose('kind', { type: NotificationKind }),
    summary: t.exposeString('summary'),
    cronJob: t.field({ type: CronJob, resolve: ({ cronJobId }, _, { load }) => required(load.job(cronJobId)) }),
    fire: t.field({ type: Fire, nullable: true, resolve: ({ fireId }, _, { load }) => load.fire(fireId) }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
  }),
})

const ChannelFormat = enumOf('ChannelFormat', 'The body of a push.', {
  JSON: '`{"type":"cron.notifications","timestamp":…,"data":{"count":…,"notifications":[…]}}`',
  SLACK: '`{"text"}`, as Slack\'s incoming webhooks take it.',
})

const Channel = builder.objectRef<Model.Channel>('Channel').implement({
  description: 'A signed webhook that gets notifications: the first at once, and then at most one digest a minute.',
  interfaces: [Node],
  fields: (t) => ({
    name: t.exposeString('name'),
    origin: t.string({
      description: 'The rest of the URL is a secret, and is never read back.',
      resolve: ({ url }) => originOf(url),
    }),
    format: t.expose('format', { type: ChannelFormat }),
    lastPushAt: t.expose('lastPushAt', { type: 'DateTime', nullable: true }),
    lastError: t.exposeString('lastError', { nullable: true, description: 'Null if the last try succeeded.' }),
  }),
})

const NotificationConnection = connectionOf(Notification)

builder.queryFields((t) => ({
  notifications: t.field({
    type: NotificationConnection,
    access: 'everyone',
    description: 'Notifications, newest first.',
    args: { cronJobId: t.arg.id({ description: 'Of this job and the rest of its lineage.' }), ...pageArgs(t.arg) },
    resolve(_, { cronJobId, ...page }, context) {
      const listing = notificationListing(checkedId(cronJobId, 'CronJob', 'cronJobId'))
      return listPage<Model.Notification>(context, 'Notification', page, listing)
    },
  }),
  channels: t.field({
    type: [Channel],
    items: FEW,
    access: 'admins',
    description: 'Where notifications are pushed to. For admins.',
    resolve: (_, __, { find }) => find.channels(),
  }),
}))

const SaveChannelInput = builder.inputType('SaveChannelInput', {
  fields: (t) => ({
    name: t.string({ required: true }),
    url: t.string({ required: true }),
    format: t.field({ type: ChannelFormat, defaultValue: 'JSON' }),
  }),
})

const DeleteChannelInput = builder.inputType('DeleteChannelInput', {
  fields: (t) => ({ id: t.id({ required: true }) }),
})

const ChannelPayload = payloadOf<{ channel: Model.Channel }>('ChannelPayload', 'The saved or deleted channel.')
builder.objectField(ChannelPayload, 'channel', (t) => t.expose('channel', { type: Channel, nullable: true }))

builder.mutationFields((t) => ({
  saveChannel: t.field({
    type: ChannelPayload,
    access: 'admins',
    description: 'Adds a channel, or changes the one with this name. For admins.',
    args: { input: t.arg({ type: SaveChannelInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ channel: await saveChannel(caller, input) }),
  }),
  deleteChannel: t.field({
    type: ChannelPayload,
    access: 'admins',
    description: 'Deletes a channel, with what it has yet to be told. For admins.',
    args: { input: t.arg({ type: DeleteChannelInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ channel: await deleteChannel(caller, input) }),
  }),
}))
