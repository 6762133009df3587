import { acknowledgeIncident, mute, unmute } from '../../commands/alert/incidents.ts'
import { isOpenAt, openIncidentOf } from '../../domain/alert/incident.ts'
import type * as Model from '../../domain/model.ts'
import { incidentListing, muteListing } from '../../store/listings.ts'
import { builder, enumOf } from '../builder.ts'
import { connectionOf, listPage, pageArgs } from '../connection.ts'
import { required } from '../loaders.ts'
import { NotificationKind } from './notification.ts'
import { CronJob, checkedId, Fire, Node, Principal, payloadOf, Tenant } from './refs.ts'

const IncidentEnding = enumOf('IncidentEnding', 'What ended an incident.', {
  RECOVERED: 'The job succeeded.',
  PAUSED: 'Someone paused the job. The automatic pause leaves its incident open.',
  RESUMED: 'The job was resumed after an automatic pause.',
  CANCELLED: '',
  ENDED: 'The job had ended by itself a day before.',
})

const Incident = builder.objectRef<Model.Incident>('Incident').implement({
  description: 'One spell in which a job fails or runs long, through all its updates. It holds no content.',
  interfaces: [Node],
  fields: (t) => ({
    cronJob: t.field({
      type: CronJob,
      description: 'The newest version.',
      resolve: ({ lineageId }, _, { find }) => required(find.currentJob(lineageId)),
    }),
    kind: t.expose('kind', {
      type: NotificationKind,
      description: 'OVERRUN until its first loss, and LOSS from then on.',
    }),
    fire: t.field({
      type: Fire,
      nullable: true,
      description: 'The latest fire in trouble.',
      resolve: ({ fireId }, _, { load }) => load.fire(fireId),
    }),
    summary: t.string({ description: 'What happened to that fire.', resolve: ({ cause }) => `The fire ${cause}.` }),
    hint: t.exposeString('hint', { nullable: true }),
    losses: t.exposeInt('losses'),
    flapping: t.exposeBoolean('flapping', {
      description: 'It began within 90 minutes of a recovery, and ends only when the job has been well for as long.',
    }),
    openedAt: t.expose('openedAt', { type: 'DateTime' }),
    endedAt: t.field({
      type: 'DateTime',
      nullable: true,
      description: 'Null while it is open.',
      resolve: (incident, _, { now }) => (isOpenAt(incident, now) ? null : incident.endsAt),
    }),
    ending: t.field({
      type: IncidentEnding,
      nullable: true,
      resolve: (incident, _, { now }) => (isOpenAt(incident, now) ? null : incident.ending),
    }),
    acknowledgedAt: t.expose('acknowledgedAt', { type: 'DateTime', nullable: true }),
    acknowledgedBy: t.field({
      type: Principal,
      nullable: true,
      resolve: ({ acknowledgedById }, _, { load }) => load.principal(acknowledgedById),
    }),
  }),
})

const Mute = builder.objectRef<Model.Mute>('Mute').implement({
  description: 'Keeps channels for people from hearing of one job, or of the jobs with one label.',
  interfaces: [Node],
  fields: (t) => ({
    cronJob: t.field({
      type: CronJob,
      nullable: true,
      description: 'The newest version. Null for a label.',
      resolve: ({ lineageId }, _, { find }) => (lineageId ? find.currentJob(lineageId) : null),
    }),
    tenant: t.field({ type: Tenant, nullable: true, resolve: ({ tenantId }, _, { load }) => load.tenant(tenantId) }),
    label: t.exposeString('label', { nullable: true }),
    until: t.expose('until', { type: 'DateTime' }),
    reason: t.exposeString('reason', { nullable: true }),
    createdBy: t.field({
      type: Principal,
      resolve: ({ createdById }, _, { load }) => required(load.principal(createdById)),
    }),
  }),
})

builder.objectFields(CronJob, (t) => ({
  incident: t.field({
    type: Incident,
    nullable: true,
    description: "The lineage's open incident.",
    resolve: (job, _, { find, now }) => find.incident(openIncidentOf(job, now)?.id),
  }),
  mute: t.field({
    type: Mute,
    nullable: true,
    description: 'Of the mutes of the lineage and of its labels, the one that holds longest.',
    resolve: ({ lineageId }, _, { find }) => find.muteOf(lineageId),
  }),
}))

const IncidentConnection = connectionOf(Incident, { counted: true })
const MuteConnection = connectionOf(Mute)

builder.queryFields((t) => ({
  incidents: t.field({
    type: IncidentConnection,
    access: 'everyone',
    description: 'Incidents, newest first.',
    args: {
      open: t.arg.boolean({ description: 'Only the open ones, or only those that have ended.' }),
      cronJobId: t.arg.id({ description: 'Of this job and the rest of its lineage.' }),
      ...pageArgs(t.arg),
    },
    resolve(_, { open, cronJobId, ...page }, context) {
      const filter = { open, cronJobId: checkedId(cronJobId, 'CronJob', 'cronJobId') }
      return listPage<Model.Incident>(context, 'Incident', page, incidentListing(filter, context.now))
    },
  }),
  mutes: t.field({
    type: MuteConnection,
    access: 'everyone',
    description: 'The mutes that hold now, newest first.',
    args: pageArgs(t.arg),
    resolve: (_, page, context) => listPage<Model.Mute>(context, 'Mute', page, muteListing(context.now)),
  }),
}))

const idInput = (name: string) => builder.inputType(name, { fields: (t) => ({ id: t.id({ required: true }) }) })
const [AcknowledgeIncidentInput, UnmuteInput] = [idInput('AcknowledgeIncidentInput'), idInput('UnmuteInput')]

const MuteInput = builder.inputType('MuteInput', {
  fields: (t) => ({
    cronJobId: t.id({ description: 'This job, through all its updates. Give either this or `label`.' }),
    label: t.string({ description: 'The jobs that have this label: those of the tenant, or else of the service.' }),
    until: t.field({ type: 'DateTime', required: true, description: 'Within a year.' }),
    reason: t.string(),
  }),
})

const IncidentPayload = payloadOf<{ incident: Model.Incident }>('IncidentPayload', 'An incident as it now stands.')
builder.objectField(IncidentPayload, 'incident', (t) => t.expose('incident', { type: Incident, nullable: true }))

const MutePayload = payloadOf<{ mute: Model.Mute }>('MutePayload', 'The mute that was saved or ended.')
builder.objectField(MutePayload, 'mute', (t) => t.expose('mute', { type: Mute, nullable: true }))

builder.mutationFields((t) => ({
  acknowledgeIncident: t.field({
    type: IncidentPayload,
    access: 'editors',
    description: 'Says that someone is on it, which ends its reminders. For admins and editors.',
    args: { input: t.arg({ type: AcknowledgeIncidentInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ incident: await acknowledgeIncident(caller, input) }),
  }),
  mute: t.field({
    type: MutePayload,
    access: 'editors',
    description:
      'Mutes a job or a label, or changes until when. What still fails then is told. For admins and editors.',
    args: { input: t.arg({ type: MuteInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ mute: await mute(caller, input) }),
  }),
  unmute: t.field({
    type: MutePayload,
    access: 'editors',
    description: 'Ends a mute now. For admins and editors.',
    args: { input: t.arg({ type: UnmuteInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ mute: await unmute(caller, input) }),
  }),
}))
