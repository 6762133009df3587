import { deleteWorkflow } from '../../commands/workflow/delete-workflow.ts'
import { type Saved, saveWorkflow } from '../../commands/workflow/save-workflow.ts'
import type * as Model from '../../domain/model.ts'
import { isForAdminsOnly } from '../../domain/workflow/access.ts'
import { runListing, workflowListing } from '../../store/listings.ts'
import { builder, enumOf } from '../builder.ts'
import { connectionOf, listPage, pageArgs } from '../connection.ts'
import { required } from '../loaders.ts'
import { checkedId, dryRun, Fire, Node, payloadOf, Workflow, WorkflowRun } from './refs.ts'
import { WorkflowRunStep, WorkflowStep, WorkflowStepInput } from './step.ts'
import { CONTENT } from './target.ts'

const USUAL_STEPS = 20

Workflow.implement({
  description: 'Saved steps, each of which runs once those that it comes after have ended.',
  interfaces: [Node],
  fields: (t) => ({
    name: t.exposeString('name'),
    steps: t.expose('steps', { type: [WorkflowStep], items: USUAL_STEPS }),
    adminsOnly: t.boolean({
      description:
        'It runs a command, so only an admin may change it, start it, or create or change a job that starts it.',
      resolve: isForAdminsOnly,
    }),
    updatedAt: t.expose('updatedAt', { type: 'DateTime' }),
  }),
})

const WorkflowRunStatus = enumOf('WorkflowRunStatus', 'How far a run has come.', {
  PENDING: 'Its first step has not begun.',
  RUNNING: '',
  SUCCEEDED: 'No step failed.',
  FAILED: 'A step failed, even if a later one tidied up.',
  CANCELLED: '',
})

WorkflowRun.implement({
  description: 'One run of a workflow. It, not its fire, says whether the work succeeded.',
  interfaces: [Node],
  fields: (t) => ({
    workflow: t.field({
      type: Workflow,
      resolve: ({ workflowId }, _, { load }) => required(load.workflow(workflowId)),
    }),
    fire: t.field({ type: Fire, resolve: ({ fireId }, _, { load }) => required(load.fire(fireId)) }),
    status: t.expose('status', { type: WorkflowRunStatus }),
    steps: t.field({
      type: [WorkflowRunStep],
      items: USUAL_STEPS,
      resolve: async (run, _, { load }) => (await load.steps(run)).map((step) => ({ ...step, run })),
    }),
    input: t.field({
      type: 'JSON',
      nullable: true,
      description: CONTENT,
      resolve: ({ input }, _, context) => context.content(input),
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    finishedAt: t.expose('finishedAt', { type: 'DateTime', nullable: true }),
  }),
})

const WorkflowRunFilter = builder.inputType('WorkflowRunFilter', {
  description: 'A run must match all that is given.',
  fields: (t) => ({
    workflowId: t.id(),
    cronJobId: t.id({ description: 'Of this job and the rest of its lineage.' }),
    status: t.field({ type: [WorkflowRunStatus], description: 'Any of these.' }),
  }),
})

const WorkflowConnection = connectionOf(Workflow)
const WorkflowRunConnection = connectionOf(WorkflowRun)

builder.queryFields((t) => ({
  workflow: t.field({
    type: Workflow,
    nullable: true,
    access: 'everyone',
    description: 'A workflow by its id.',
    args: { id: t.arg.id({ required: true }) },
    resolve: (_, { id }, { find }) => find.workflow(checkedId(id, 'Workflow')),
  }),
  workflowByName: t.field({
    type: Workflow,
    nullable: true,
    access: 'everyone',
    description: 'A workflow by its name.',
    args: { name: t.arg.string({ required: true }) },
    resolve: (_, { name }, { find }) => find.workflowByName(name.trim()),
  }),
  workflows: t.field({
    type: WorkflowConnection,
    access: 'everyone',
    description: 'Saved workflows, newest first. An agent sees them only if it may target them.',
    args: pageArgs(t.arg),
    resolve: (_, page, context) => listPage<Model.Workflow>(context, 'Workflow', page, workflowListing),
  }),
  workflowRun: t.field({
    type: WorkflowRun,
    nullable: true,
    access: 'everyone',
    description: 'A workflow run by its id.',
    args: { id: t.arg.id({ required: true }) },
    resolve: (_, { id }, { find }) => find.run(checkedId(id, 'WorkflowRun')),
  }),
  workflowRuns: t.field({
    type: WorkflowRunConnection,
    access: 'everyone',
    description: 'Workflow runs, newest first.',
    args: { filter: t.arg({ type: WorkflowRunFilter }), ...pageArgs(t.arg) },
    resolve(_, { filter, ...page }, context) {
      checkedId(filter?.cronJobId, 'CronJob', 'filter', 'cronJobId')
      checkedId(filter?.workflowId, 'Workflow', 'filter', 'workflowId')
      return listPage<Model.Run>(context, 'WorkflowRun', page, runListing(filter ?? {}))
    },
  }),
}))

const SaveWorkflowInput = builder.inputType('SaveWorkflowInput', {
  fields: (t) => ({
    name: t.string({ required: true }),
    steps: t.field({ type: [WorkflowStepInput], required: true, description: 'From 1 to 100.' }),
    expectNew: t.boolean({ description: 'Refuses to replace a workflow that has this name and other steps.' }),
    expectedUpdatedAt: t.field({
      type: 'DateTime',
      description: 'The `updatedAt` that you read. If the workflow has changed since, the save is refused as DRIFT.',
    }),
    dryRun: t.boolean(dryRun),
  }),
})

const SaveWorkflowPayload = payloadOf<Saved>('SaveWorkflowPayload', 'The saved workflow, which is null in a dry run.')
builder.objectField(SaveWorkflowPayload, 'workflow', (t) => t.expose('workflow', { type: Workflow, nullable: true }))
builder.objectField(SaveWorkflowPayload, 'changedFields', (t) =>
  t.stringList({
    description: '`steps` if any were added, removed or moved, and paths such as `steps.2.target.url`.',
    resolve: ({ changedFields }) => changedFields ?? [],
  }),
)

builder.mutationField('saveWorkflow', (t) =>
  t.field({
    type: SaveWorkflowPayload,
    access: 'editors',
    description: 'Saves a workflow. Under a name that exists it keeps its id, and only later runs get the new steps.',
    args: { input: t.arg({ type: SaveWorkflowInput, required: true }) },
    resolve: (_, { input }, { caller }) => saveWorkflow(caller, input),
  }),
)

const DeleteWorkflowInput = builder.inputType('DeleteWorkflowInput', {
  fields: (t) => ({ id: t.id({ required: true }) }),
})

const DeleteWorkflowPayload = payloadOf<{ id: string }>('DeleteWorkflowPayload', 'What was deleted.')
builder.objectField(DeleteWorkflowPayload, 'deletedId', (t) => t.exposeID('id', { nullable: true }))

builder.mutationField('deleteWorkflow', (t) =>
  t.field({
    type: DeleteWorkflowPayload,
    access: 'editors',
    description: 'Deletes a workflow that no live job starts. Its runs stay.',
    args: { input: t.arg({ type: DeleteWorkflowInput, required: true }) },
    resolve: (_, { input }, { caller }) => deleteWorkflow(caller, input),
  }),
)
