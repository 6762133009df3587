import type * as Model from '../../domain/model.ts'
import { type StepStatus, statusOfStep } from '../../domain/workflow/outcome.ts'
import { stepFields, stepPolicyFields } from '../../spec/step.ts'
import { builder, enumOf } from '../builder.ts'
import { Attempt, loadTries } from './attempt.ts'
import { inputFields, outputFields } from './from-spec.ts'
import { PolicyInput } from './policy.ts'
import { Fire } from './refs.ts'
import { RunResult } from './result.ts'
import { CONTENT, Target } from './target.ts'
import { TargetInput } from './target-input.ts'

const AFTER = 'The names of the steps that must end first.'

const StepPolicy = builder.objectRef<Partial<Model.Policy>>('StepPolicy').implement({
  description: "Where a step's policy differs from its job's. The other fields are null.",
  fields: (t) =>
    outputFields(
      t,
      stepPolicyFields.map((field) => ({ ...field, default: null, description: undefined })),
    ),
})

export const WorkflowStep = builder.objectRef<Model.Step>('WorkflowStep').implement({
  description: 'One step of a workflow.',
  fields: (t) => ({
    ...outputFields(t, stepFields),
    after: t.exposeStringList('after', { description: AFTER }),
    target: t.expose('target', { type: Target }),
    policy: t.field({ type: StepPolicy, resolve: ({ ownPolicy }) => ownPolicy ?? {} }),
  }),
})

const WorkflowStepStatus = enumOf<StepStatus>('WorkflowStepStatus', 'How far a step of a run has come.', {
  WAITING: 'A step that it comes after has not ended.',
  PENDING: 'Waits for its turn, or for its agent.',
  RUNNING: 'Is under way, or waits for another try.',
  SUCCEEDED: '',
  FAILED: 'It ended any other way, so its run has failed. Its `result` says how.',
  SKIPPED: 'The run passed over it. Its `result` says why.',
  CANCELLED: 'It was open when the run was stopped.',
})

export const WorkflowRunStep = builder.objectRef<Model.RunStep & { run: Model.Run }>('WorkflowRunStep').implement({
  description: 'A step as it stood when the run began, with its progress.',
  fields: (t) => ({
    ...outputFields(t, stepFields),
    after: t.exposeStringList('after', { description: AFTER }),
    target: t.expose('target', { type: Target }),
    policy: t.field({ type: StepPolicy, resolve: ({ ownPolicy }) => ownPolicy ?? {} }),
    status: t.field({ type: WorkflowStepStatus, resolve: (step) => statusOfStep(step, step.run) }),
    result: t.expose('result', { type: RunResult, nullable: true, description: 'Null until it ends or is skipped.' }),
    lateResult: t.expose('lateResult', {
      type: RunResult,
      nullable: true,
      description: "An agent's report that came after the step had ended.",
    }),
    keptFrom: t.field({
      type: Fire,
      nullable: true,
      description: 'For a step that a resumed run did not run again: the fire in whose run it succeeded.',
      resolve: ({ keptFromId }, _, { find }) => find.fire(keptFromId),
    }),
    attempts: t.exposeInt('attempts'),
    tries: t.field({
      type: [Attempt],
      items: 3,
      description: 'Every try, oldest first.',
      resolve: (step, _, { load }) => loadTries(step, load),
    }),
    lastError: t.exposeString('lastError', { nullable: true }),
    progressNote: t.string({
      nullable: true,
      description: `The last note that came with a worker's heartbeat. ${CONTENT}`,
      resolve: ({ progressNote }, _, context) => context.content(progressNote),
    }),
    startedAt: t.expose('startedAt', { type: 'DateTime', nullable: true }),
    finishedAt: t.expose('finishedAt', { type: 'DateTime', nullable: true }),
  }),
})

export const WorkflowStepInput = builder.inputType('WorkflowStepInput', {
  description: 'One step of a workflow.',
  fields: (t) => ({
    ...inputFields(t, stepFields),
    after: t.stringList({ description: `${AFTER} Left out, the step before; empty, none.` }),
    target: t.field({
      type: TargetInput,
      required: true,
      description: 'A webhook, message, agent or action or, from an admin, a command.',
    }),
    policy: t.field({
      type: PolicyInput,
      description: "Takes the place of the job's, for the fields that `StepPolicy` has.",
    }),
  }),
})
