import { type Claim as ClaimShape, claimFires, MAX_CLAIMS } from '../../commands/task/claim-fires.ts'
import {
  heartbeatFire,
  MAX_RESULTS,
  recordRunResult,
  recordRunResults,
  releaseFire,
} from '../../commands/task/report-run.ts'
import type { CommandTarget, Variable } from '../../domain/job/target.ts'
import type * as Model from '../../domain/model.ts'
import { heartbeatSeconds } from '../../domain/task/claim.ts'
import { commandVariables } from '../../domain/task/command-variables.ts'
import { builder } from '../builder.ts'
import { clamped, FEW, sentAt } from '../field-options.ts'
import { Fire, payloadOf } from './refs.ts'
import { ResultStatus, RunResult } from './result.ts'

const EnvVariable = builder.objectRef<Variable>('EnvVariable').implement({
  description: 'An environment variable of a command.',
  fields: (t) => ({ name: t.exposeString('name'), value: t.exposeString('value') }),
})

const ClaimedCommand = builder.objectRef<CommandTarget & { variables: Variable[] }>('ClaimedCommand').implement({
  description: 'A command, as only its runner gets it.',
  fields: (t) => ({
    command: t.exposeString('command'),
    stdin: t.exposeString('stdin', { nullable: true }),
    directory: t.exposeString('directory', { nullable: true }),
    env: t.expose('env', { type: [EnvVariable], items: FEW }),
    variables: t.expose('variables', {
      type: [EnvVariable],
      items: FEW,
      description: 'What the command is told of its try, such as CRONFIRE_FIRE_ID. `env` overrides these.',
    }),
    timeoutSeconds: t.exposeInt('timeoutSeconds', { nullable: true }),
  }),
})

const ClaimedStep = builder.objectRef<NonNullable<ClaimShape['step']>>('ClaimedStep').implement({
  description: 'The step of a workflow that a claim is for.',
  fields: (t) => ({
    name: t.exposeString('name'),
    workflowRunId: t.exposeID('runId'),
    input: t.expose('input', { type: 'JSON', nullable: true, description: "The workflow's input." }),
    steps: t.expose('outputs', { type: 'JSON', description: 'The outputs of the steps before it, as `NAME.output`.' }),
  }),
})

const Claim = builder.objectRef<ClaimShape>('Claim').implement({
  description: "A fire that is now this worker's, for as long as it heartbeats and makes progress.",
  fields: (t) => ({
    claimToken: t.exposeString('claimToken', { description: 'For heartbeats and the report. It is given only once.' }),
    fire: t.expose('fire', { type: Fire }),
    attempt: t.exposeInt('attempt', { description: 'The number of this try, from 1.' }),
    maxAttempts: t.int({ description: 'How many tries there may be.', resolve: ({ policy }) => policy.maxAttempts }),
    tenant: t.string({
      nullable: true,
      description: "The key of the job's tenant. Null for a job of the service.",
      resolve: ({ tenantKey }) => tenantKey,
    }),
    traceparent: t.exposeString('traceparent', {
      nullable: true,
      description: "The W3C header that names this try's span. Null unless the server sends traces.",
    }),
    labels: t.exposeStringList('labels', { description: "The job's labels." }),
    message: t.string({
      description: "The job's message; empty for a command.",
      resolve: ({ target }) => (target.kind === 'AGENT' ? target.message : ''),
    }),
    payload: t.field({
      type: 'JSON',
      nullable: true,
      resolve: ({ target }) => (target.kind === 'AGENT' ? target.payload : null),
    }),
    command: t.field({
      type: ClaimedCommand,
      nullable: true,
      resolve: ({ target, ...claim }) =>
        target.kind === 'COMMAND' ? { ...target, variables: commandVariables(claim) } : null,
    }),
    step: t.expose('step', {
      type: ClaimedStep,
      nullable: true,
      description: 'Set for a step of a workflow. The claims for the steps of one run have the same `fire`.',
    }),
    previousResult: t.field({
      type: RunResult,
      nullable: true,
      description: "The lineage's latest SUCCESS or PARTIAL, so that a run can build on the last one.",
      resolve: async ({ previousFireId }, _, { load }) => (await load.fire(previousFireId))?.result,
    }),
    heartbeatSeconds: t.float({
      description: 'How often to heartbeat.',
      resolve: ({ policy }) => heartbeatSeconds(policy),
    }),
  }),
})

const ClaimFiresInput = builder.inputType('ClaimFiresInput', {
  fields: (t) => ({
    workerName: t.string({
      required: true,
      description: "Stays the same across restarts, and differs among the agent's live processes.",
    }),
    startFingerprint: t.string({
      required: true,
      description: 'New with each process. Claims held under the same name and another fingerprint end as OWNER_LOST.',
    }),
    keptClaims: t.stringList({
      description: 'The tokens of claims whose work has outlived the earlier process. These do not end as OWNER_LOST.',
    }),
    labels: t.stringList({ description: 'Only fires of jobs with all of these.' }),
    limit: t.int({
      defaultValue: 1,
      description: '500 at most, and fewer if their targets and previous results pass 2 MiB.',
    }),
    waitSeconds: t.int({ defaultValue: 0, description: 'How long to wait for a fire if there is none; 300 at most.' }),
    commands: t.boolean({
      defaultValue: false,
      description: 'True claims command targets only; false, agent targets only.',
    }),
  }),
})

const HeartbeatFireInput = builder.inputType('HeartbeatFireInput', {
  fields: (t) => ({
    claimToken: t.string({ required: true }),
    progressed: t.boolean({
      required: true,
      description: 'Whether the run really did something since the last heartbeat.',
    }),
    note: t.string({ description: 'Up to 1,000 characters, shown as `progressNote`.' }),
  }),
})

const RecordRunResultInput = builder.inputType('RecordRunResultInput', {
  fields: (t) => ({
    claimToken: t.string({ required: true }),
    status: t.field({ type: ResultStatus, required: true }),
    summary: t.string({ description: 'Up to 10,000 characters.' }),
    output: t.field({ type: 'JSON' }),
    retryAfterSeconds: t.int({
      description:
        "With FAILED, the wait before the next try, if one is left, in place of the policy's. A day at most.",
    }),
    final: t.boolean({ description: 'With FAILED: another try would not help, so none is made.' }),
  }),
})

const RecordRunResultsInput = builder.inputType('RecordRunResultsInput', {
  fields: (t) => ({
    results: t.field({ type: [RecordRunResultInput], required: true, description: '1,000 at most.' }),
  }),
})

const ReleaseFireInput = builder.inputType('ReleaseFireInput', {
  fields: (t) => ({
    claimToken: t.string({ required: true }),
    unstarted: t.boolean({ description: 'The work was never begun. It is offered again, and no try is spent.' }),
  }),
})

const ClaimFiresPayload = payloadOf<{ claims: ClaimShape[] }>('ClaimFiresPayload', 'What was claimed, oldest first.')
builder.objectField(ClaimFiresPayload, 'claims', (t) =>
  t.field({ type: [Claim], items: 'parentSize', resolve: ({ claims }) => claims ?? [] }),
)

const HeartbeatFirePayload = payloadOf<{ stop: boolean }>('HeartbeatFirePayload', 'Whether to go on.')
builder.objectField(HeartbeatFirePayload, 'stop', (t) =>
  t.boolean({
    description:
      'The fire was stopped or has ended, the claim is unknown, or the run has been inactive for too long. A timeout for silence alone leaves it false.',
    resolve: ({ stop, userErrors }) => stop ?? userErrors?.[0]?.code !== 'INVALID_INPUT',
  }),
)

const FirePayload = payloadOf<{ fire: Model.Fire }>('FirePayload', 'A fire as it now stands.')
builder.objectField(FirePayload, 'fire', (t) => t.expose('fire', { type: Fire, nullable: true }))

const RecordRunResultsPayload = payloadOf<{ results: (typeof FirePayload.$inferType)[] }>(
  'RecordRunResultsPayload',
  'The answer to each result, in their order. `userErrors` here is a refusal of the whole call.',
)
builder.objectField(RecordRunResultsPayload, 'results', (t) =>
  t.field({ type: [FirePayload], items: 'parentSize', resolve: ({ results }) => results ?? [] }),
)

builder.mutationFields((t) => ({
  claimFires: t.field({
    type: ClaimFiresPayload,
    access: 'agents',
    description:
      "Claims the calling agent's waiting fires, oldest first, and can wait for one. At a shared agent, tenants take turns.",
    args: { input: t.arg({ type: ClaimFiresInput, required: true }) },
    size: ({ input }) => clamped(sentAt(input, 'limit'), MAX_CLAIMS, 1),
    async resolve(_, { input }, { caller, ended, load }) {
      const claims = await claimFires(caller, input, ended())
      // One tenant's erasure must not lose the other claims of this reply.
      for (const { job } of claims) load.spareJobs.set(job.id, job)
      return { claims }
    },
  }),
  heartbeatFire: t.field({
    type: HeartbeatFirePayload,
    access: 'agents',
    description: 'Says that a claimed run is alive, and whether it has made progress.',
    args: { input: t.arg({ type: HeartbeatFireInput, required: true }) },
    resolve: (_, { input }, { caller }) => heartbeatFire(caller, input),
  }),
  recordRunResult: t.field({
    type: FirePayload,
    access: 'agents',
    description:
      'Reports how a claimed run went. Repeating it is harmless. Too late, it is kept as `lateResult`, with CLAIM_LOST.',
    args: { input: t.arg({ type: RecordRunResultInput, required: true }) },
    resolve: (_, { input }, { caller }) => recordRunResult(caller, input),
  }),
  recordRunResults: t.field({
    type: RecordRunResultsPayload,
    access: 'agents',
    description:
      '`recordRunResult` for many runs at once. Each is stored or refused by itself, and is harmless to repeat.',
    args: { input: t.arg({ type: RecordRunResultsInput, required: true }) },
    checksItself: 'results',
    size: ({ input }) => clamped(sentAt(input, 'results', 'length'), MAX_RESULTS, 1),
    resolve: async (_, { input }, { caller }) => ({ results: await recordRunResults(caller, input.results) }),
  }),
  releaseFire: t.field({
    type: FirePayload,
    access: 'agents',
    description:
      'Says that a claimed run ended without a result: the fire ends UNKNOWN, and is not run again. With `unstarted`, hands it back.',
    args: { input: t.arg({ type: ReleaseFireInput, required: true }) },
    resolve: (_, { input }, { caller }) => releaseFire(caller, input),
  }),
}))
