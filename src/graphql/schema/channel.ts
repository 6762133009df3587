import { deleteChannel, saveChannel } from '../../commands/alert/channels.ts'
import { testChannel } from '../../commands/alert/test-channel.ts'
import { isMailUrl, recipientsOf } from '../../domain/alert/channel.ts'
import { originOf } from '../../domain/job/target.ts'
import type * as Model from '../../domain/model.ts'
import { builder, enumOf } from '../builder.ts'
import { FEW, WHOLE_TABLE } from '../field-options.ts'
import { NotificationKind } from './notification.ts'
import { dryRun, Node, payloadOf } from './refs.ts'

const ChannelFormat = enumOf(
  'ChannelFormat',
  'What a channel is sent. All but JSON are for people, who hear of incidents.',
  {
    JSON: '`{"type":"cron.notifications","timestamp":…,"data":{"count":…,"notifications":[…]}}`',
    SLACK: '`{"text"}`, as Slack\'s incoming webhooks take it.',
    EMAIL: 'Mail in plain text, to the addresses of a `mailto:` URL.',
    PAGERDUTY: "Events for PagerDuty's Events API v2.",
  },
)

const LABELS = 'Only jobs with all of these labels.'
const KINDS = 'Only these kinds. Empty stands for all, but for people without SKIP.'

const Channel = builder.objectRef<Model.Channel>('Channel').implement({
  description: 'Where notifications or incidents are sent.',
  interfaces: [Node],
  fields: (t) => ({
    name: t.exposeString('name'),
    origin: t.string({
      description: 'The rest of the URL is a secret, and is never read back. For mail it is `mailto:`.',
      resolve: ({ url }) => (isMailUrl(url) ? 'mailto:' : originOf(url)),
    }),
    recipients: t.stringList({ description: 'Of mail.', resolve: ({ url }) => recipientsOf(url) }),
    format: t.expose('format', { type: ChannelFormat }),
    labels: t.exposeStringList('labels', { description: LABELS }),
    kinds: t.expose('kinds', { type: [NotificationKind], description: KINDS }),
    lastPushAt: t.expose('lastPushAt', { type: 'DateTime', nullable: true }),
    lastError: t.exposeString('lastError', { nullable: true, description: 'Null if the last try succeeded.' }),
  }),
})

builder.queryField('channels', (t) =>
  t.field({
    type: [Channel],
    items: FEW,
    access: 'admins',
    description: 'Where notifications are pushed to. For admins.',
    resolve: (_, __, { find }) => find.channels(),
  }),
)

const SaveChannelInput = builder.inputType('SaveChannelInput', {
  fields: (t) => ({
    name: t.string({ required: true }),
    url: t.string({
      description: "For mail, `mailto:` and addresses separated by commas. For PagerDuty, its US region's by default.",
    }),
    format: t.field({ type: ChannelFormat, description: 'With a `url`, JSON by default, or EMAIL for `mailto:`.' }),
    labels: t.stringList({ description: LABELS }),
    kinds: t.field({ type: [NotificationKind], description: KINDS }),
    secret: t.string({ description: "PagerDuty's routing key. Never read back." }),
    dryRun: t.boolean(dryRun),
  }),
})

const idInput = (name: string) => builder.inputType(name, { fields: (t) => ({ id: t.id({ required: true }) }) })
const [DeleteChannelInput, TestChannelInput] = [idInput('DeleteChannelInput'), idInput('TestChannelInput')]

const ChannelPayload = payloadOf<{ channel: Model.Channel; changedFields: string[] }>(
  'ChannelPayload',
  'The saved, tested or deleted channel.',
)
builder.objectField(ChannelPayload, 'channel', (t) => t.expose('channel', { type: Channel, nullable: true }))
builder.objectField(ChannelPayload, 'changedFields', (t) =>
  t.stringList({
    description: 'What a save changes in a channel that exists.',
    resolve: ({ changedFields }) => changedFields ?? [],
  }),
)

builder.mutationFields((t) => ({
  saveChannel: t.field({
    type: ChannelPayload,
    access: 'admins',
    description: 'Adds a channel, or changes the one with this name, which keeps what is left out. For admins.',
    args: { input: t.arg({ type: SaveChannelInput, required: true }) },
    resolve: (_, { input }, { caller }) => saveChannel(caller, input),
  }),
  testChannel: t.field({
    type: ChannelPayload,
    access: 'admins',
    cost: WHOLE_TABLE,
    description: "Sends a test and waits for the answer. The channel's `lastError` is null if it arrived. For admins.",
    args: { input: t.arg({ type: TestChannelInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ channel: await testChannel(caller, input) }),
  }),
  deleteChannel: t.field({
    type: ChannelPayload,
    access: 'admins',
    description: 'Deletes a channel, with what it has yet to be told. For admins.',
    args: { input: t.arg({ type: DeleteChannelInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ channel: await deleteChannel(caller, input) }),
  }),
}))
