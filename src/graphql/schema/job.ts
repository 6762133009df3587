import { availableActions, ownerIdOf } from '../../domain/access/access.ts'
import { plannedNextFire } from '../../domain/job/replan.ts'
import { comingSkips } from '../../domain/job/skip.ts'
import { isEnabled, isFailing, isLive, isOverdue, statusOf } from '../../domain/job/status.ts'
import { blockedBetween } from '../../domain/job/timeline.ts'
import { upcoming } from '../../domain/job/timing.ts'
import type * as Model from '../../domain/model.ts'
import { jobListing } from '../../store/listings.ts'
import { builder, enumOf } from '../builder.ts'
import { connectionOf, listPage, pageArgs } from '../connection.ts'
import type { Context } from '../context.ts'
import { FEW, WHOLE_TABLE } from '../field-options.ts'
import { required } from '../loaders.ts'
import { lookAhead, withCalendars } from '../timing.ts'
import { BlockedOccurrence, Except } from './except.ts'
import { Policy } from './policy.ts'
import { CronJob, checkedId, Node, Principal } from './refs.ts'
import { occurrenceCount, occurrencesAsked, Schedule, USUAL_OCCURRENCES } from './schedule.ts'
import { Target, TargetKind } from './target.ts'

const CronJobStatus = enumOf('CronJobStatus', 'The last four are terminal.', {
  ACTIVE: 'Waits for `nextFireAt`. With `enabled: false` it is a draft.',
  PAUSED: 'Keeps its history, and has no `nextFireAt`.',
  FIRING: 'Enabled, and one of its scheduled fires is pending or running.',
  COMPLETED: 'Its last fire under `maxRuns` ended, or its one occurrence succeeded or was handed off.',
  CANCELLED: 'Cancelled or replaced.',
  EXPIRED: 'The end of its schedule or `expiresAt` has passed, and the last fire owed has ended.',
  FAILED: 'Its one occurrence did not succeed.',
})

const CronJobAction = enumOf('CronJobAction', 'Something that can be done to a job.', {
  UPDATE: '`updateCronJob`',
  PAUSE: '`setCronJobEnabled` with false',
  RESUME: '`setCronJobEnabled` with true',
  RUN_NOW: '`runCronJobNow`',
  CANCEL: '`cancelCronJob`',
  DUPLICATE: '`duplicateCronJob`',
})

const FilePause = enumOf('FilePause', "What became of a jobs file's `enabled: false`.", {
  OWN: 'The file paused the job, and resumes it when it no longer says so.',
  OVERRULED: 'The job was paused already, or has been paused or resumed since. The file will not resume it.',
})

/** The occurrence that the job waits for, even if it is overdue, and those after it. */
export function comingOccurrences(stored: Model.Job, { load, now }: Context, count: number): Date[] | Promise<Date[]> {
  if (!isLive(stored)) return []
  return withCalendars(stored, load, async (job) => {
    const first = plannedNextFire(job, now) ?? job.resumeAt
    await lookAhead(job, now, count)
    return upcoming(job, first ? new Date(+first - 1) : now, count)
  })
}

CronJob.implement({
  description: 'A schedule and a target. That a job exists proves nothing about its runs: look at its fires.',
  interfaces: [Node],
  fields: (t) => ({
    lineageId: t.exposeID('lineageId', { description: 'Shared by a job and all its replacements.' }),
    version: t.exposeInt('version', {
      description: 'For `expectedVersion`. Rises on pause, resume, a change of grants and the end; never with a fire.',
    }),
    name: t.exposeString('name', { description: 'For people; it need not be unique.' }),
    dedupeKey: t.exposeString('dedupeKey', {
      nullable: true,
      description: 'Unique among live jobs. People share one set of keys; each agent has its own.',
    }),
    description: t.exposeString('description', { nullable: true, description: 'Free text for people.' }),
    labels: t.exposeStringList('labels', { description: 'For filtering jobs, events and claims.' }),
    status: t.field({ type: CronJobStatus, description: 'Where the job stands in its life.', resolve: statusOf }),
    enabled: t.boolean({ description: 'False when paused, a draft or terminal.', resolve: isEnabled }),
    draft: t.boolean({
      description: 'A duplicate that has not been enabled yet.',
      resolve: ({ state }) => state === 'DRAFT',
    }),
    filePause: t.expose('filePause', {
      type: FilePause,
      nullable: true,
      description: 'Null unless a jobs file last said `enabled: false`.',
    }),
    lastFile: t.exposeString('lastFile', {
      nullable: true,
      description: 'The jobs file that last listed it. Null stands for the one in its `file:` label.',
    }),
    schedule: t.field({
      type: Schedule,
      description: 'When it fires. Its `description` includes the exceptions.',
      resolve: ({ schedule, except }) => (except ? { ...schedule, except } : schedule),
    }),
    except: t.expose('except', { type: Except, nullable: true, description: 'When it does not fire.' }),
    pausedUntil: t.field({
      type: 'DateTime',
      nullable: true,
      description: 'When a paused job resumes by itself.',
      resolve: (job) => (isLive(job) ? job.resumeAt : null),
    }),
    skippedOccurrences: t.field({
      type: ['DateTime'],
      description: 'The coming occurrences that `skipNextOccurrence` has left out.',
      resolve: (job, _, { now }) => (isLive(job) ? comingSkips(job, now) : []),
    }),
    blockedOccurrences: t.field({
      type: [BlockedOccurrence],
      items: FEW,
      description: 'What is left out or moved between now and the last of `nextOccurrences`; the first 400.',
      args: { count: t.arg.int({ defaultValue: USUAL_OCCURRENCES }) },
      size: occurrencesAsked,
      resolve: (stored, { count }, context) =>
        withCalendars(stored, context.load, async (job) => {
          const last = (await comingOccurrences(job, context, occurrenceCount(count))).at(-1)
          return last ? blockedBetween(job, +context.now, +last) : []
        }),
    }),
    target: t.field({
      type: Target,
      description: 'What each fire is delivered to.',
      resolve: (job, _, context) =>
        job.target.kind === 'PING' ? { ...job.target, url: context.pingUrlOf(job) } : job.target,
    }),
    policy: t.expose('policy', {
      type: Policy,
      description: 'How it deals with downtime, overlap, failure and silence.',
    }),
    templates: t.exposeBoolean('templates', { description: 'Whether {{ references }} in the target are filled in.' }),
    maxRuns: t.exposeInt('maxRuns', { nullable: true, description: 'The job completes when `runCount` reaches this.' }),
    expiresAt: t.expose('expiresAt', {
      type: 'DateTime',
      nullable: true,
      description: 'No occurrence from this instant on fires, and one that is still unserved by then is skipped.',
    }),
    nextFireAt: t.field({
      type: 'DateTime',
      nullable: true,
      description: 'The occurrence that it waits for, without jitter. Null when it waits for none.',
      resolve: (job, _, { load, now }) =>
        isLive(job) ? withCalendars(job, load, (job) => plannedNextFire(job, now)) : null,
    }),
    nextOccurrences: t.field({
      type: ['DateTime'],
      description:
        'The next occurrences; for a paused job or a draft, those that it would have if enabled now, or from `pausedUntil` on.',
      args: { count: t.arg.int({ defaultValue: USUAL_OCCURRENCES }) },
      size: occurrencesAsked,
      resolve: (job, { count }, context) => comingOccurrences(job, context, occurrenceCount(count)),
    }),
    overdue: t.boolean({
      description: 'No scheduler has served `nextFireAt`, 60 seconds on.',
      resolve: (job, _, { now }) => isOverdue(job, now),
    }),
    failing: t.boolean({
      description:
        'It needs attention: it has lost a scheduled fire since its last success, or an open fire is stuck, has failed three tries or waits for an absent worker. A job that ended with a loss counts for a day.',
      resolve: (job, _, { now }) => isFailing(job, now),
    }),
    runCount: t.exposeInt('runCount', { description: 'Scheduled fires made, less those that ended as skips.' }),
    consecutiveFailures: t.exposeInt('consecutiveFailures', {
      description: 'Losses other than skips since the last success.',
    }),
    consecutiveSkips: t.exposeInt('consecutiveSkips', { description: 'Skips since the last success.' }),
    firstLossAt: t.expose('firstLossAt', {
      type: 'DateTime',
      nullable: true,
      description: 'When the streak of losses began.',
    }),
    cancellationReason: t.exposeString('cancellationReason', {
      nullable: true,
      description:
        "Why it was cancelled or paused itself: a person's words, `system:replaced`, `system:too_many_losses` or `system:unservable`.",
    }),
    replacesCronJobId: t.exposeID('replacesId', {
      nullable: true,
      description: 'The id of the job that this one replaced.',
    }),
    replaces: t.field({
      type: CronJob,
      nullable: true,
      description: 'The job that this one replaced.',
      resolve: (job, _, { find }) => find.job(job.replacesId),
    }),
    replacedBy: t.field({
      type: CronJob,
      nullable: true,
      description: 'The job that replaced this one.',
      resolve: (job, _, { find }) => find.job(job.replacedById),
    }),
    current: t.field({
      type: CronJob,
      description: 'The newest job of the lineage, which may be this one.',
      resolve: async (job, _, { find }) => (await find.newestVersionOf(job)) ?? job,
    }),
    changedFields: t.exposeStringList('changedFields', {
      description: 'What this replacement changed, such as `schedule`, `target.url` or `policy.overlap`.',
    }),
    availableActions: t.field({
      type: [CronJobAction],
      description: "What the caller may do to it now, given the job's state and the caller's rights.",
      async resolve(job, _, { find, load, principal, now }) {
        const current = await find.newestVersionOf(job)
        if (!current) return []
        const workflow = job.target.kind === 'WORKFLOW' ? await load.workflow(job.target.workflowId) : null
        return withCalendars(job, load, (job) => availableActions(principal, job, current, now, workflow))
      },
    }),
    createdBy: t.field({
      type: Principal,
      description: 'Who created the first job of the lineage.',
      resolve: (job, _, { load }) => required(load.principal(job.createdById)),
    }),
    changedBy: t.field({
      type: Principal,
      description: 'Who made this version.',
      resolve: (job, _, { load }) => required(load.principal(job.changedById)),
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When this version was made.' }),
    endedAt: t.expose('endedAt', { type: 'DateTime', nullable: true, description: 'When it became terminal.' }),
  }),
})

export const CronJobFilter = builder.inputType('CronJobFilter', {
  description: 'A job must match all that is given.',
  fields: (t) => ({
    status: t.field({ type: [CronJobStatus], description: 'Any of these.' }),
    enabled: t.boolean(),
    labels: t.stringList({ description: 'All of these.' }),
    search: t.string({ description: 'Each word is in the name, dedupe key or labels, in any letter case.' }),
    name: t.string({ description: 'Exactly this name.' }),
    overdue: t.boolean(),
    dueWithinSeconds: t.int({ description: 'Its `nextFireAt` or `pausedUntil` is no further ahead than this.' }),
    failing: t.boolean(),
    targetKind: t.field({ type: TargetKind }),
    agentId: t.id({ description: 'Targets this agent.' }),
    conversationId: t.string({ description: 'Targets this conversation.' }),
    calendarId: t.id({ description: 'Is live, and has this calendar in `except`.' }),
    includeReplaced: t.boolean({ description: 'False by default.' }),
    includeTenants: t.boolean({
      description:
        "False leaves the tenants' jobs out of the service's list. By default it is false with `name` or `conversationId`.",
    }),
  }),
})

const CronJobOrder = enumOf('CronJobOrder', 'An order of jobs. `last` and `before` read it from its other end.', {
  NEWEST: 'The most recently created or replaced first. The default.',
  NAME: 'By name, in any letter case.',
  NEXT_FIRE: 'The soonest `nextFireAt` first, and those without one last.',
})

const CronJobConnection = connectionOf(CronJob, { counted: true })

builder.queryFields((t) => ({
  cronJob: t.field({
    type: CronJob,
    nullable: true,
    access: 'everyone',
    description: 'A job by its id. For a replaced one, `current` leads to the newest.',
    args: { id: t.arg.id({ required: true }) },
    resolve: (_, { id }, { find }) => find.job(checkedId(id, 'CronJob')),
  }),
  cronJobByKey: t.field({
    type: CronJob,
    nullable: true,
    access: 'everyone',
    description: "The live job with this key, among the caller's set of keys.",
    args: {
      dedupeKey: t.arg.string({ required: true }),
      includeEnded: t.arg.boolean({ description: 'If there is no live one, gives the newest terminal one.' }),
    },
    resolve: (_, { dedupeKey, includeEnded }, { find, principal }) =>
      find.jobByKey(ownerIdOf(principal), dedupeKey.trim(), includeEnded ?? false),
  }),
  cronJobs: t.field({
    type: CronJobConnection,
    access: 'everyone',
    description: 'Jobs, by default the most recently created or replaced first.',
    args: { filter: t.arg({ type: CronJobFilter }), orderBy: t.arg({ type: CronJobOrder }), ...pageArgs(t.arg) },
    surcharge: ({ orderBy }) => ((orderBy ?? 'NEWEST') === 'NEWEST' ? 0 : WHOLE_TABLE),
    resolve(_, { filter, orderBy, ...page }, context) {
      checkedId(filter?.agentId, 'Principal', 'filter', 'agentId')
      return listPage<Model.Job>(context, 'CronJob', page, jobListing(filter ?? {}, context.now, orderBy ?? undefined))
    },
  }),
}))
