import { rotateSigningSecret, setSchedulerSuspended } from '../../commands/operate.ts'
import { tzdataVersion } from '../../domain/schedule/index.ts'
import { fireListing, jobListing } from '../../store/listings.ts'
import { builder } from '../builder.ts'
import { WHOLE_TABLE } from '../field-options.ts'
import type { SchedulerState } from '../finder.ts'
import { payloadOf } from './refs.ts'

export const SchedulerStatus = builder.objectRef<SchedulerState>('SchedulerStatus').implement({
  description: "Whether jobs are being served. An agent's counts are of the jobs that it may see.",
  fields: (t) => ({
    alive: t.exposeBoolean('alive', { description: 'Whether any node has ticked in the last 15 seconds.' }),
    suspended: t.exposeBoolean('suspended', { description: 'Nothing fires or is delivered, as after a restore.' }),
    lastTickAt: t.expose('lastTickAt', { type: 'DateTime', nullable: true }),
    nodes: t.exposeInt('nodes', { description: 'How many servers share the database.' }),
    tzdataVersion: t.string({
      description: 'The release of the IANA time zone rules that schedules follow, such as 2026f.',
      resolve: tzdataVersion,
    }),
    brokenChannels: t.int({
      description: 'Channels whose last push failed. Always 0 for an agent.',
      resolve: (_, __, { find }) => find.brokenChannels(),
    }),
    overdueJobs: t.int({
      cost: WHOLE_TABLE,
      resolve: (_, __, { find, now }) => find.count(jobListing({ overdue: true }, now)),
    }),
    openFires: t.int({
      description: 'Fires that are pending or running.',
      cost: WHOLE_TABLE,
      resolve: (_, __, { find }) => find.count(fireListing({ status: ['PENDING', 'RUNNING'] })),
    }),
  }),
})

builder.queryFields((t) => ({
  scheduler: t.field({
    type: SchedulerStatus,
    access: 'everyone',
    description: 'Whether any node is ticking, and what is behind.',
    resolve: (_, __, { find }) => find.scheduler(),
  }),
  webhookSigningSecret: t.string({
    access: 'admins',
    description: 'The secret with which receivers verify webhooks, as Standard Webhooks libraries take it. For admins.',
    resolve: (_, __, { find }) => find.signingSecret(),
  }),
}))

const SigningSecretPayload = payloadOf<{ secret: string }>('SigningSecretPayload', 'The new signing secret.')
builder.objectField(SigningSecretPayload, 'secret', (t) => t.exposeString('secret', { nullable: true }))

const SchedulerPayload = payloadOf<{ scheduler: SchedulerState }>('SchedulerPayload', 'The scheduler as it now stands.')
builder.objectField(SchedulerPayload, 'scheduler', (t) =>
  t.expose('scheduler', { type: SchedulerStatus, nullable: true }),
)

const SetSchedulerSuspendedInput = builder.inputType('SetSchedulerSuspendedInput', {
  fields: (t) => ({ suspended: t.boolean({ required: true }) }),
})

builder.mutationFields((t) => ({
  rotateWebhookSigningSecret: t.field({
    type: SigningSecretPayload,
    access: 'admins',
    description:
      'Makes a new signing secret. For 24 hours webhooks carry a signature from the old one too. For admins.',
    resolve: async (_, __, { caller }) => ({ secret: await rotateSigningSecret(caller) }),
  }),
  setSchedulerSuspended: t.field({
    type: SchedulerPayload,
    access: 'admins',
    description:
      'Holds all firing and delivery on every node, or lets it go on. Occurrences in between count as missed. For admins.',
    args: { input: t.arg({ type: SetSchedulerSuspendedInput, required: true }) },
    async resolve(_, { input }, { caller, find }) {
      await setSchedulerSuspended(caller, input.suspended)
      return { scheduler: await find.scheduler() }
    },
  }),
}))
