import type * as Shape from '../../domain/job/target.ts'
import { describeTarget, isPulled, originOf } from '../../domain/job/target.ts'
import { builder, enumOf } from '../builder.ts'
import { required } from '../loaders.ts'
import { Principal, Workflow } from './refs.ts'

export const CONTENT = 'Content: null for viewers.'

const content = { nullable: true, description: CONTENT } as const

export const TargetKind = enumOf('TargetKind', 'A kind of target.', {
  WEBHOOK: '',
  MESSAGE: '',
  AGENT: '',
  ACTION: '',
  WORKFLOW: '',
  COMMAND: '',
})

const typeNameOf = (kind: Shape.TargetKind) => `${kind[0]}${kind.slice(1).toLowerCase()}Target`

export const Target = builder.interfaceRef<Shape.Target>('Target').implement({
  description: 'What a fire is delivered to.',
  resolveType: ({ kind }) => typeNameOf(kind),
  fields: (t) => ({
    description: t.string({
      description: 'The target in words, without content.',
      resolve(target, _, { load }) {
        const named = isPulled(target)
          ? load.principal(target.agentId)
          : target.kind === 'WORKFLOW' && load.workflow(target.workflowId)
        return named ? named.then((row) => describeTarget(target, row?.name)) : describeTarget(target)
      },
    }),
  }),
})

builder.objectRef<Shape.WebhookTarget>(typeNameOf('WEBHOOK')).implement({
  description: 'An HTTP request, signed as Standard Webhooks.',
  interfaces: [Target],
  fields: (t) => ({
    origin: t.string({ description: "The URL's scheme, host and port.", resolve: ({ url }) => originOf(url) }),
    url: t.string({ ...content, resolve: ({ url }, _, context) => context.content(url) }),
    method: t.exposeString('method'),
    headerNames: t.stringList({
      description: 'Values are never read back.',
      resolve: ({ headers }) => headers.map(({ name }) => name),
    }),
    timeoutSeconds: t.exposeInt('timeoutSeconds'),
    payload: t.field({ type: 'JSON', ...content, resolve: ({ payload }, _, context) => context.content(payload) }),
  }),
})

builder.objectRef<Shape.MessageTarget>(typeNameOf('MESSAGE')).implement({
  description: 'Stores one message in a conversation, exactly once.',
  interfaces: [Target],
  fields: (t) => ({
    conversationId: t.exposeString('conversationId'),
    text: t.string({ ...content, resolve: ({ text }, _, context) => context.content(text) }),
  }),
})

builder.objectRef<Shape.AgentTarget>(typeNameOf('AGENT')).implement({
  description: 'Waits for an agent to claim it.',
  interfaces: [Target],
  fields: (t) => ({
    agent: t.field({ type: Principal, resolve: ({ agentId }, _, { load }) => required(load.principal(agentId)) }),
    message: t.string({ ...content, resolve: ({ message }, _, context) => context.content(message) }),
    payload: t.field({ type: 'JSON', ...content, resolve: ({ payload }, _, context) => context.content(payload) }),
  }),
})

builder.objectRef<Shape.CommandTarget>(typeNameOf('COMMAND')).implement({
  description: 'A shell command, which `cronfire runner` claims and runs on its own machine.',
  interfaces: [Target],
  fields: (t) => ({
    agent: t.field({ type: Principal, resolve: ({ agentId }, _, { load }) => required(load.principal(agentId)) }),
    command: t.string({ ...content, resolve: ({ command }, _, context) => context.content(command) }),
    stdin: t.string({ ...content, resolve: ({ stdin }, _, context) => context.content(stdin) }),
    envNames: t.stringList({
      description: 'Values go to the runner only.',
      resolve: ({ env }) => env.map(({ name }) => name),
    }),
    timeoutSeconds: t.exposeInt('timeoutSeconds', { nullable: true, description: 'Null for no limit.' }),
  }),
})

builder.objectRef<Shape.ActionTarget>(typeNameOf('ACTION')).implement({
  description: 'A function that the operator has registered with the server.',
  interfaces: [Target],
  fields: (t) => ({
    name: t.exposeString('name'),
    input: t.field({ type: 'JSON', ...content, resolve: ({ input }, _, context) => context.content(input) }),
  }),
})

builder.objectRef<Shape.WorkflowTarget>(typeNameOf('WORKFLOW')).implement({
  description: 'Starts a run of a saved workflow. The fire is then handed off: accepted, not succeeded.',
  interfaces: [Target],
  fields: (t) => ({
    workflow: t.field({
      type: Workflow,
      resolve: ({ workflowId }, _, { load }) => required(load.workflow(workflowId)),
    }),
    input: t.field({ type: 'JSON', ...content, resolve: ({ input }, _, context) => context.content(input) }),
  }),
})
