import { builder } from '../builder.ts'

const secretInput = (name: string, description: string) =>
  builder.inputType(name, {
    description,
    fields: (t) => ({
      name: t.string({ required: true }),
      value: t.string({ description: 'Never read back. In an update, leaving it out keeps the stored value.' }),
    }),
  })

const HeaderInput = secretInput('HeaderInput', 'A request header.')
const EnvInput = secretInput('EnvInput', 'An environment variable.')

const WebhookTargetInput = builder.inputType('WebhookTargetInput', {
  description: 'An HTTP request. Private addresses need CRONFIRE_WEBHOOK_ALLOW.',
  fields: (t) => ({
    url: t.string({ required: true }),
    method: t.string({ defaultValue: 'POST' }),
    headers: t.field({
      type: [HeaderInput],
      description: "In an update, leaving this out keeps the stored headers, as long as the URL's origin is the same.",
    }),
    timeoutSeconds: t.int({ description: '60 by default. A try that times out is not repeated.' }),
    payload: t.field({ type: 'JSON', description: 'Sent as `data.payload`.' }),
  }),
})

const MessageTargetInput = builder.inputType('MessageTargetInput', {
  description: 'A message to store.',
  fields: (t) => ({
    conversationId: t.string({
      required: true,
      description: 'Any name; a conversation begins with its first message.',
    }),
    text: t.string({ required: true }),
  }),
})

const AgentTargetInput = builder.inputType('AgentTargetInput', {
  description: 'Work for an agent.',
  fields: (t) => ({
    agentId: t.id({ required: true, description: 'A principal with the role AGENT.' }),
    message: t.string({ required: true }),
    payload: t.field({ type: 'JSON' }),
  }),
})

const CommandTargetInput = builder.inputType('CommandTargetInput', {
  description: 'A shell command. For admins only.',
  fields: (t) => ({
    agentId: t.id({ required: true, description: 'The agent whose token `cronfire runner` has.' }),
    command: t.string({ required: true }),
    stdin: t.string(),
    env: t.field({
      type: [EnvInput],
      description: 'In an update for the same agent, leaving this out keeps the stored ones.',
    }),
    timeoutSeconds: t.int({ description: 'No limit by default.' }),
  }),
})

const ActionTargetInput = builder.inputType('ActionTargetInput', {
  description: 'One of the `actions`.',
  fields: (t) => ({
    name: t.string({ required: true }),
    input: t.field({ type: 'JSON', description: "Must fit the action's `inputSchema`." }),
  }),
})

const WorkflowTargetInput = builder.inputType('WorkflowTargetInput', {
  description: 'A saved workflow.',
  fields: (t) => ({
    workflowId: t.id({ required: true }),
    input: t.field({ type: 'JSON', description: 'Given to every step.' }),
  }),
})

export const TargetInput = builder.inputType('TargetInput', {
  description: 'Exactly one kind of target.',
  isOneOf: true,
  fields: (t) => ({
    webhook: t.field({ type: WebhookTargetInput }),
    message: t.field({ type: MessageTargetInput }),
    agent: t.field({ type: AgentTargetInput }),
    action: t.field({ type: ActionTargetInput }),
    workflow: t.field({ type: WorkflowTargetInput }),
    command: t.field({ type: CommandTargetInput }),
  }),
})
