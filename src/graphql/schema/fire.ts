import { mayManage } from '../../domain/access/access.ts'
import { isOpen, latenessMs, originOf } from '../../domain/fire/results.ts'
import { fireActions, obstacleToFire } from '../../domain/fire/stop.ts'
import { isBusy } from '../../domain/job/status.ts'
import { isPulled } from '../../domain/job/target.ts'
import type * as Model from '../../domain/model.ts'
import { mayUse } from '../../domain/workflow/access.ts'
import { fireListing } from '../../store/listings.ts'
import { builder, enumOf } from '../builder.ts'
import { listPage, pageArgs, readPage } from '../connection.ts'
import { RECENT_FIRES } from '../finder.ts'
import { required } from '../loaders.ts'
import { CronJob, checkedId, Fire, FireConnection, Message, Node, WorkflowRun } from './refs.ts'
import { ResultStatus, RunResult } from './result.ts'
import { CONTENT } from './target.ts'

export const FireStatus = enumOf(
  'FireStatus',
  'A fire goes forward only, and may start at or skip to a later status.',
  {
    PENDING: 'Waits for its turn, or for its agent.',
    RUNNING: 'Is being delivered, waits for another try, or is claimed by an agent.',
    HANDED_OFF: 'Started a workflow run: accepted, not succeeded. It gets no result; follow `workflowRun`.',
    FINISHED: 'Has its one result, which never changes.',
  },
)

const DeliveryStatus = enumOf('DeliveryStatus', 'Whether a fire reached its target.', {
  PENDING: 'Not settled yet.',
  DELIVERED: 'The target took it.',
  FAILED: 'The target refused it, or never confirmed it.',
  SKIPPED: 'It was not sent.',
})

const FireOrigin = enumOf('FireOrigin', 'What made a fire.', {
  SCHEDULE: '',
  RUN_NOW: '`runCronJobNow`',
  RETRY: '`retryFire`',
  BACKFILL: '`backfillCronJob`',
  PING: "A monitor's ping that was for none of its occurrences.",
})

const FireAction = enumOf('FireAction', 'Something that can be done to a fire.', {
  STOP: '`stopFire`',
  RETRY: '`retryFire`',
  RESUME: '`resumeWorkflowRun`, for its run',
})

const Delivery = builder.objectRef<Model.Fire>('Delivery').implement({
  description: 'Whether a fire reached its target, apart from whether its work succeeded.',
  fields: (t) => ({
    status: t.expose('deliveryStatus', { type: DeliveryStatus }),
    attempts: t.exposeInt('attempts', { description: 'Tries begun so far.' }),
    lastError: t.exposeString('lastError', {
      nullable: true,
      description: 'Of the last try that failed. It holds no content.',
    }),
    deliveredAt: t.expose('deliveredAt', { type: 'DateTime', nullable: true }),
    nextAttemptAt: t.field({
      type: 'DateTime',
      nullable: true,
      description: 'Set while it waits for another try.',
      // A claim is a try that is under way.
      resolve: (fire, _, { load }) =>
        isOpen(fire) && !fire.claimHash ? load.nextAttempt(fire.id).then((entry) => entry?.dueAt) : null,
    }),
  }),
})

const instant = (description: string) => ({ type: 'DateTime', nullable: true, description }) as const

Fire.implement({
  description: 'One occurrence of a job, or a run by hand. A skip is a fire too.',
  interfaces: [Node],
  fields: (t) => ({
    cronJob: t.field({
      type: CronJob,
      description: 'The job that it was made for, which may since have been replaced.',
      resolve: (fire, _, { load }) => required(load.job(fire.cronJobId)),
    }),
    scheduledFor: t.expose('scheduledFor', { type: 'DateTime', description: 'The occurrence, without jitter.' }),
    manual: t.exposeBoolean('manual', {
      description: "Made by run-now, a retry or a backfill. It changes none of the job's counters.",
    }),
    origin: t.field({ type: FireOrigin, description: 'What made it.', resolve: originOf }),
    retryOf: t.field({
      type: Fire,
      nullable: true,
      description: 'The lost fire that this one makes up for.',
      resolve: (fire, _, { find }) => find.fire(fire.retryOfId),
    }),
    retriedBy: t.field({
      type: Fire,
      nullable: true,
      description: 'The fire that makes up for this one. There is one at most; if that is lost too, retry it in turn.',
      resolve: (fire, _, { find }) => find.fire(fire.retriedById),
    }),
    missedOccurrences: t.exposeInt('missedOccurrences', {
      description: 'How many earlier occurrences, missed in downtime, it stands for.',
    }),
    status: t.expose('status', {
      type: FireStatus,
      description: 'How far it has come. FINISHED does not mean succeeded.',
    }),
    delivery: t.field({ type: Delivery, description: 'Whether it reached its target.', resolve: (fire) => fire }),
    result: t.expose('result', { type: RunResult, nullable: true, description: 'Set exactly when it is FINISHED.' }),
    lateResult: t.expose('lateResult', {
      type: RunResult,
      nullable: true,
      description: "An agent's report that came after the fire had ended. The result and the job's counters stay.",
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was made.' }),
    startedAt: t.expose('startedAt', instant('When it was first sent, or claimed.')),
    latenessMs: t.float({
      nullable: true,
      description: 'From when it was due, jitter included, to `startedAt`.',
      resolve: latenessMs,
    }),
    heartbeatAt: t.expose('heartbeatAt', instant('The last sign of life from its agent or action.')),
    progressAt: t.expose('progressAt', instant('When its agent or action last really did something.')),
    progressNote: t.string({
      nullable: true,
      description: `The last note that came with a heartbeat. ${CONTENT}`,
      resolve: (fire, _, context) => context.content(fire.progressNote),
    }),
    workerName: t.string({
      nullable: true,
      description: "Which of the agent's workers claimed it.",
      // The name holds a host's, so a tenant sees it for its own agents only.
      async resolve({ workerName, cronJobId }, _, { load, principal }) {
        if (!workerName || !principal.tenantId) return workerName
        const { target } = await required(load.job(cronJobId))
        const agent = isPulled(target) ? await load.principal(target.agentId) : null
        return agent?.tenantId === principal.tenantId ? workerName : null
      },
    }),
    finishedAt: t.expose('finishedAt', instant('When it got its result.')),
    messageId: t.exposeID('messageId', { nullable: true, description: 'The id of the message that it stored.' }),
    message: t.field({
      type: Message,
      nullable: true,
      description: 'The message that it stored.',
      resolve: (fire, _, { load }) => load.message(fire.messageId),
    }),
    workflowRunId: t.exposeID('workflowRunId', { nullable: true, description: 'The id of the run that it started.' }),
    workflowRun: t.field({
      type: WorkflowRun,
      nullable: true,
      description: 'The run that it started, which says whether the work succeeded.',
      resolve: (fire, _, { load }) => load.run(fire.workflowRunId),
    }),
    availableActions: t.field({
      type: [FireAction],
      description: 'What the caller may ask for now.',
      async resolve(fire, _, { find, load, principal }) {
        const [job, run] = await Promise.all([find.currentJob(fire.lineageId), load.run(fire.workflowRunId)])
        if (!job || !mayManage(principal, job)) return []
        const steps = await load.steps(run?.status === 'FAILED' ? run : null)
        const mayStart = job.target.kind !== 'WORKFLOW' || mayUse(principal, await load.workflow(job.target.workflowId))
        return fireActions.filter(
          (action) => (mayStart || action === 'STOP') && !obstacleToFire(action, { job, fire, run, steps }),
        )
      },
    }),
  }),
})

const FireFilter = builder.inputType('FireFilter', {
  description: 'A fire must match all that is given.',
  fields: (t) => ({
    cronJobId: t.id({ description: 'Of this job and the rest of its lineage.' }),
    labels: t.stringList({ description: 'The newest job of the lineage has all of these.' }),
    status: t.field({ type: [FireStatus], description: 'Any of these.' }),
    resultStatus: t.field({ type: [ResultStatus], description: 'Any of these.' }),
    includeRuns: t.boolean({
      description: 'True lets PENDING, RUNNING and FAILED also match a fire whose workflow run has that status.',
    }),
    troubled: t.boolean({ description: 'Its result is FAILED, TIMEOUT or UNKNOWN, or its workflow run failed.' }),
    manual: t.boolean(),
    backfillId: t.id({ description: 'Only the fires that this backfill made.' }),
    since: t.field({ type: 'DateTime', description: 'Scheduled for this instant or later.' }),
    until: t.field({ type: 'DateTime', description: 'Scheduled for this instant or earlier.' }),
    includeReplaced: t.boolean({
      description:
        "True by default. False gives a job's own fires only or, with no job named, those of unreplaced jobs.",
    }),
  }),
})

builder.objectFields(CronJob, (t) => ({
  recentFires: t.field({
    type: [Fire],
    items: RECENT_FIRES,
    description: 'The newest 20 fires of the lineage.',
    resolve: (job, _, { find, now }) => find.recentFires(job, now),
  }),
  troubledFire: t.field({
    type: Fire,
    nullable: true,
    description: 'The open fire that needs attention: it is stuck, keeps failing, or waits for an absent worker.',
    resolve: (job, _, { find }) => find.fire(job.troubledFireId),
  }),
  openFire: t.field({
    type: Fire,
    nullable: true,
    description: 'The oldest fire whose work, or workflow run, a new fire would overlap.',
    resolve: (job, _, { find }) => (isBusy(job) ? find.oldestOpenFire(job.lineageId) : null),
  }),
  lastFire: t.field({
    type: Fire,
    nullable: true,
    description: 'The newest fire of the lineage.',
    resolve: async (job, _, { find, now }) => (await find.recentFires(job, now, 1))[0],
  }),
  fires: t.field({
    type: FireConnection,
    description: 'The fires of the lineage, newest `scheduledFor` first.',
    args: { filter: t.arg({ type: FireFilter }), ...pageArgs(t.arg) },
    async resolve(job, { filter, ...args }, { find }) {
      checkedId(filter?.cronJobId, 'CronJob', 'filter', 'cronJobId')
      const isOwnOnly = filter?.includeReplaced === false
      const listing = fireListing({ ...filter, includeReplaced: true })
      const [name, id] = [`fires ${JSON.stringify(filter)}`, isOwnOnly ? job.id : job.lineageId]
      const page = await readPage('Fire', args, (slice) =>
        find.sliceOfJob<Model.Fire>(name, id, listing, slice, isOwnOnly),
      )
      return { ...page, count: () => find.countOfJob(name, id, listing, isOwnOnly) }
    },
  }),
}))

builder.queryFields((t) => ({
  fire: t.field({
    type: Fire,
    nullable: true,
    access: 'everyone',
    description: 'A fire by its id, which a webhook carries as `data.fireId`.',
    args: { id: t.arg.id({ required: true }) },
    resolve: (_, { id }, { find }) => find.fire(checkedId(id, 'Fire')),
  }),
  fires: t.field({
    type: FireConnection,
    access: 'everyone',
    description: 'The fires of all jobs, newest `scheduledFor` first.',
    args: { filter: t.arg({ type: FireFilter }), ...pageArgs(t.arg) },
    resolve(_, { filter, ...page }, context) {
      checkedId(filter?.cronJobId, 'CronJob', 'filter', 'cronJobId')
      return listPage<Model.Fire>(context, 'Fire', page, fireListing(filter ?? {}))
    },
  }),
}))
