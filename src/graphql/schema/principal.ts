import { createPrincipal, revokePrincipal, rotateToken, updatePrincipal } from '../../commands/access/principals.ts'
import { targetKindsOf } from '../../domain/access/access.ts'
import type * as Model from '../../domain/model.ts'
import { principalListing } from '../../store/listings.ts'
import { builder, enumOf } from '../builder.ts'
import { connectionOf, listPage, pageArgs } from '../connection.ts'
import { idempotencyKey, Node, Principal, payloadOf } from './refs.ts'
import { TargetKind } from './target.ts'

export const Role = enumOf('Role', 'What a principal may do.', {
  ADMIN: 'Everything.',
  EDITOR: 'Manages jobs and workflows, and decides confirmations.',
  VIEWER: 'Reads, without content.',
  AGENT: 'Claims its fires, and sees only the jobs that it holds a grant on. It never approves.',
})

const maxLiveJobs = { description: 'How many jobs that are not terminal an agent may have made. 1,000 by default.' }
const maxFiresPerHour = {
  description: 'Past this, the fires of the jobs that an agent made or rescheduled are skipped. No limit by default.',
}
const allowedTargets = 'What an agent may target besides itself and messages; AGENT means other agents.'
const shared = { description: 'An agent of the service that every tenant may target: a worker pool.' }

Principal.implement({
  description: 'A person or an agent.',
  interfaces: [Node],
  fields: (t) => ({
    name: t.exposeString('name'),
    role: t.expose('role', { type: Role }),
    maxLiveJobs: t.exposeInt('maxLiveJobs', { nullable: true, ...maxLiveJobs }),
    maxFiresPerHour: t.exposeInt('maxFiresPerHour', { nullable: true, ...maxFiresPerHour }),
    allowedTargets: t.field({
      type: [TargetKind],
      description: 'The kinds of target that it may give a job. An agent may also always target itself.',
      async resolve(principal, _, { load, principal: viewer }) {
        const isViewer = principal.id === viewer.id
        return targetKindsOf(isViewer ? viewer : { ...principal, tenant: await load.tenant(principal.tenantId) })
      },
    }),
    shared: t.exposeBoolean('shared', shared),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    lastSeenAt: t.field({
      type: 'DateTime',
      nullable: true,
      description:
        "An agent's latest claim or heartbeat. Null for a person, and for an agent whose workers have never come.",
      resolve: async ({ id }, _, { load }) => (await load.agentSigns(id))?.seenAt,
    }),
    revokedAt: t.expose('revokedAt', { type: 'DateTime', nullable: true }),
  }),
})

const PrincipalConnection = connectionOf(Principal)

builder.queryFields((t) => ({
  viewer: t.field({
    type: Principal,
    access: 'everyone',
    description: 'Whoever holds the token of this request.',
    resolve: (_, __, { principal }) => principal,
  }),
  principals: t.field({
    type: PrincipalConnection,
    access: 'editors',
    description: 'People and agents, newest first. For admins and editors.',
    args: {
      role: t.arg({ type: Role }),
      name: t.arg.string(),
      includeRevoked: t.arg.boolean(),
      includeTenants: t.arg.boolean({
        description: "False leaves the tenants' out of the service's list. By default it is false with `name`.",
      }),
      ...pageArgs(t.arg),
    },
    resolve: (_, args, context) => listPage<Model.Principal>(context, 'Principal', args, principalListing(args)),
  }),
}))

const CreatePrincipalInput = builder.inputType('CreatePrincipalInput', {
  fields: (t) => ({
    name: t.string({ required: true }),
    role: t.field({ type: Role, required: true }),
    maxLiveJobs: t.int(maxLiveJobs),
    maxFiresPerHour: t.int(maxFiresPerHour),
    allowedTargets: t.field({ type: [TargetKind], description: allowedTargets }),
    shared: t.boolean(shared),
    idempotencyKey: t.string(idempotencyKey),
  }),
})

const UpdatePrincipalInput = builder.inputType('UpdatePrincipalInput', {
  description: 'What is left out is kept, and null restores the default.',
  fields: (t) => ({
    id: t.id({ required: true }),
    name: t.string(),
    role: t.field({ type: Role, description: 'A person cannot become an agent, nor an agent a person.' }),
    maxLiveJobs: t.int(maxLiveJobs),
    maxFiresPerHour: t.int(maxFiresPerHour),
    allowedTargets: t.field({ type: [TargetKind], description: allowedTargets }),
    shared: t.boolean(shared),
  }),
})

const idInput = (name: string) => builder.inputType(name, { fields: (t) => ({ id: t.id({ required: true }) }) })

const PrincipalPayload = payloadOf<{ principal: Model.Principal }>('PrincipalPayload', 'A principal as it now stands.')
builder.objectField(PrincipalPayload, 'principal', (t) => t.expose('principal', { type: Principal, nullable: true }))

const TokenPayload = payloadOf<{ principal: Model.Principal; token: string }>(
  'CreatePrincipalPayload',
  'A principal with its new token.',
)
builder.objectFields(TokenPayload, (t) => ({
  principal: t.expose('principal', { type: Principal, nullable: true }),
  token: t.exposeString('token', { nullable: true, description: 'Shown only this once: the server keeps a hash.' }),
}))

builder.mutationFields((t) => ({
  createPrincipal: t.field({
    type: TokenPayload,
    access: 'admins',
    description: 'Makes a person or an agent, with a token. For admins.',
    args: { input: t.arg({ type: CreatePrincipalInput, required: true }) },
    resolve: (_, { input }, { caller }) => createPrincipal(caller, input),
  }),
  updatePrincipal: t.field({
    type: PrincipalPayload,
    access: 'admins',
    description: 'Changes a name, role or quota, without touching any job. For admins.',
    args: { input: t.arg({ type: UpdatePrincipalInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ principal: await updatePrincipal(caller, input) }),
  }),
  revokePrincipal: t.field({
    type: PrincipalPayload,
    access: 'admins',
    description:
      "Ends a principal's access and subscriptions for good. An agent's jobs then skip their fires. For admins.",
    args: { input: t.arg({ type: idInput('RevokePrincipalInput'), required: true }) },
    resolve: async (_, { input }, { caller }) => ({ principal: await revokePrincipal(caller, input) }),
  }),
  rotateToken: t.field({
    type: TokenPayload,
    access: 'admins',
    description:
      'Gives a principal a new token. All its others stop working at once; jobs and claims stay. For admins.',
    args: { input: t.arg({ type: idInput('RotateTokenInput'), required: true }) },
    resolve: (_, { input }, { caller }) => rotateToken(caller, input),
  }),
}))
