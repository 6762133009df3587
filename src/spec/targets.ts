import { z } from 'zod'
import { type About, field, type GivenSecrets, json, secrets, type Variable } from './field.ts'
import { type AboutKind, kindsOf } from './kind.ts'
import type { Policy } from './policy.ts'
import { httpUrl, integer, prose, text, verbatim } from './values.ts'

interface AboutTarget<Fields> extends AboutKind {
  /** One sentence, for whoever chooses a kind in the editor. */
  purpose: string
  /** The field whose flag chooses this kind on the command line. By default, the first. */
  mainField?: string
  /** Only an admin may give a job this kind, or change such a job. */
  adminsOnly?: true
  /** Where this kind's defaults differ from the policy's own. */
  policy?: Partial<Policy>
  /** The policy's fields that have an effect on this kind, if not all do. */
  onlyPolicy?: string[]
  /** The target in words, without content. By default, the kind and the name of what it refers to. */
  describe?(target: Fields, referenceName: string | null): string
  /** Text that can be read, and follows from the fields. */
  computed?: Record<string, { description: string; of(target: Fields): string }>
}

function kind<Shape extends z.ZodRawShape>(shape: Shape, about: AboutTarget<z.output<z.ZodObject<Shape>>>) {
  return { ...(about as AboutTarget<object>), schema: z.object(shape) }
}

export const originOf = (url: string): string => new URL(url).origin

const MAX_TEXT = 100_000
const MAX_BODY = 256 * 1024
const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']

// What several kinds have in common. They share each one's flag.
const agent: Omit<About, 'default'> = {
  label: 'Agent',
  reference: 'agent',
  flag: ['--agent <name>', 'who gets a prompt, or runs a command ("runner" unless named)'],
}
const timeout: Omit<About, 'default'> = {
  label: 'Timeout',
  unit: 'seconds',
  flag: ['--timeout <duration>', 'for a command or a webhook'],
}
const payload: About = { label: 'Payload', flag: ['--payload <json>', 'for a webhook or a prompt'] }
const input: About = { label: 'Input', flag: ['--input <json>', 'for an action or a workflow'] }

/** The kinds of target. Each one's behaviour is in its folder of src/targets. A new one goes last. */
export const targets = {
  WEBHOOK: kind(
    {
      url: field('text', httpUrl, {
        label: 'URL',
        content: true,
        template: 'url',
        flag: ['--webhook <url>', 'a signed HTTP request'],
        editor: { placeholder: 'https://example.com/hooks/backup', inputMode: 'url' },
      }),
      method: field(
        'text',
        text(20)
          .toUpperCase()
          .refine((method) => METHODS.includes(method), `must be one of ${METHODS.join(', ')}`),
        {
          label: 'Method',
          default: 'POST',
          api: { statesDefault: true },
          flag: ['--method <method>', "a webhook's method"],
          editor: { options: { POST: 'POST', GET: 'GET', PUT: 'PUT', PATCH: 'PATCH', DELETE: 'DELETE' } },
        },
      ),
      headers: secrets(
        { name: text(200), value: verbatim(8192).trim(), max: 50 },
        {
          label: 'Headers',
          secret: 'header',
          api: {
            input: "In an update, leaving this out keeps the stored headers, as long as the URL's origin is the same.",
            output: 'Values are never read back.',
          },
          flag: ['--header <Name:value>', "a webhook's header"],
        },
      ),
      timeoutSeconds: field('integer', integer(1, 86_400), {
        ...timeout,
        default: 60,
        api: { input: '60 by default. A try that times out is not repeated.' },
      }),
      payload: json({ ...payload, api: { input: 'Sent as `data.payload`.' } }),
      body: field('prose', verbatim(MAX_BODY), {
        label: 'Body',
        default: null,
        content: true,
        code: true,
        template: 'body',
        description:
          'Sent as it is, in place of the envelope, and signed. Not with `payload`. Without a Content-Type header, it goes as the JSON, form, XML or plain text that it is.',
        flag: ['--body <text>', "a webhook's exact body, in place of --payload"],
        mcp: "The exact request body, for an API that expects its own format, as Slack's does. Not with payload.",
        editor: { hint: 'Optional. Sent exactly as typed, in place of the envelope and its payload.' },
      }),
      callback: field('boolean', z.boolean(), {
        label: 'Callback',
        default: false,
        description: 'A 202 leaves the fire running until the receiver calls `data.callbackUrl`.',
        flag: ['--callback <yes|no>', "a webhook's 202 leaves the fire running until it is called back"],
        editor: { label: 'After a 202, wait until the receiver calls back' },
      }),
    },
    {
      purpose: 'Sends a signed HTTP request.',
      api: {
        input: 'An HTTP request. Private addresses need CRONFIRE_WEBHOOK_ALLOW.',
        output: 'An HTTP request, signed as Standard Webhooks.',
      },
      describe: ({ method, url }) => `${method} to ${originOf(url)}`,
      computed: { origin: { description: "The URL's scheme, host and port.", of: ({ url }) => originOf(url) } },
    },
  ),

  MESSAGE: kind(
    {
      conversationId: field('text', text(255), {
        label: 'Conversation',
        reference: 'conversation',
        api: { input: 'Any name; a conversation begins with its first message.' },
        flag: ['--conversation <id>', 'for a message'],
        editor: { placeholder: 'team-standup' },
      }),
      text: field('prose', prose(MAX_TEXT), {
        label: 'Text',
        content: true,
        template: 'text',
        flag: ['--message <text>', 'a message in --conversation'],
      }),
    },
    {
      purpose: 'Posts a message to a conversation.',
      api: { input: 'A message to store.', output: 'Stores one message in a conversation, exactly once.' },
      mainField: 'text',
      describe: (_, conversation) => `Message in ${conversation}`,
    },
  ),

  AGENT: kind(
    {
      agentId: field('text', text(100), {
        ...agent,
        api: { input: 'A principal with the role AGENT.' },
        file: { name: 'agent', description: 'The name of the agent.' },
        mcp: 'Leave it out of a new target, and your usual agent runs it: yourself, or the shared one that works for you',
      }),
      message: field('prose', prose(MAX_TEXT), {
        label: 'Prompt',
        content: true,
        template: 'text',
        flag: ['--prompt <text>', 'a task for --agent'],
        mcp: 'The prompt for the run. It must stand alone: this conversation is not passed on.',
      }),
      payload: json(payload),
      replyTo: field('text', text(255), {
        label: 'Reply to',
        default: null,
        description:
          "A conversation in which a successful run's answer is stored as a message: its summary, else its output.",
        flag: ['--reply-to <conversation>', "where the agent's answer is stored as a message"],
        mcp: "The id of the conversation in which the user should get the run's answer. Without it, nobody is told.",
      }),
    },
    {
      purpose: 'Gives a prompt to an agent, which reports back.',
      api: { input: 'Work for an agent.', output: 'Waits for an agent to claim it.' },
      mainField: 'message',
      // Only its author knows whether the work is safe to repeat.
      policy: { maxAttempts: 1 },
    },
  ),

  ACTION: kind(
    {
      name: field('text', text(100), {
        label: 'Action',
        reference: 'action',
        flag: ['--action <name>', 'a function that the server has registered'],
      }),
      input: json({ ...input, api: { input: "Must fit the action's `inputSchema`." } }),
    },
    {
      purpose: 'Calls a function that is registered on the server.',
      api: { input: 'One of the `actions`.', output: 'A function that the operator has registered with the server.' },
    },
  ),

  WORKFLOW: kind(
    {
      workflowId: field('text', text(100), {
        label: 'Workflow',
        reference: 'workflow',
        file: { name: 'name' },
        flag: ['--workflow <name>', 'a saved workflow'],
      }),
      input: json({ ...input, api: { input: 'Given to every step.' } }),
    },
    {
      purpose: 'Starts a run of a saved workflow.',
      api: {
        input: 'A saved workflow.',
        output: 'Starts a run of a saved workflow. The fire is then handed off: accepted, not succeeded.',
      },
    },
  ),

  COMMAND: kind(
    {
      agentId: field('text', text(100), {
        ...agent,
        label: 'Runner',
        api: { input: 'The agent whose token `cronfire runner` has.' },
        file: { name: 'agent', description: 'The name of the runner. Without it, "runner".', optional: true },
      }),
      command: field('prose', prose(MAX_TEXT), {
        label: 'Command',
        content: true,
        code: true,
        file: { description: 'A command line for the shell.' },
        flag: ['--command <line>', 'a shell command, for "cronfire runner"'],
        editor: { label: 'Shell command' },
      }),
      directory: field('text', text(4096), {
        label: 'Working directory',
        default: null,
        content: true,
        description:
          "Where the command runs, on the runner's machine. A relative path starts at HOME, which is the default.",
        flag: ['--directory <path>', 'where a command runs (default: HOME)'],
        editor: { placeholder: '/srv/app' },
      }),
      stdin: field('prose', verbatim(MAX_TEXT), {
        label: 'Standard input',
        default: null,
        content: true,
        code: true,
        template: 'input',
        flag: ['--stdin <text>', "a command's input"],
      }),
      env: secrets(
        { name: text(200).regex(/^[^=]*$/, 'cannot contain "="'), value: verbatim(32_768), max: 200 },
        {
          label: 'Environment',
          secret: 'variable',
          api: {
            input: 'In an update for the same agent, leaving this out keeps the stored ones.',
            output: 'Values go to the runner only.',
          },
          flag: ['--env <NAME=value>', "a command's variable; NAME alone passes yours on"],
        },
      ),
      timeoutSeconds: field('integer', integer(1, 2_000_000), {
        ...timeout,
        default: null,
        api: { input: 'No limit by default.', output: 'Null for no limit.' },
      }),
    },
    {
      purpose: 'Runs a shell command on a runner.',
      api: {
        input: 'A shell command. For admins only.',
        output: 'A shell command, which `cronfire runner` claims and runs on its own machine.',
      },
      mainField: 'command',
      adminsOnly: true,
      // A command may be quiet for hours and still be working.
      policy: { inactivityTimeoutSeconds: 0, maxAttempts: 1 },
      describe: (_, runner) => `Command on ${runner}`,
    },
  ),

  PING: kind(
    {
      graceSeconds: field('integer', integer(1, 366 * 86_400), {
        label: 'Grace',
        unit: 'seconds',
        default: 300,
        description: 'How long a fire waits for a ping, from its time or from its last ping. 300 by default.',
        flag: ['--ping <grace>', 'watch work that runs elsewhere, and must ping within this long'],
        editor: { hint: 'How long after its time, or after its last ping, the work may stay silent.' },
        mcp: 'Watches work that runs elsewhere and calls the `pingUrl` in the answer. It may be silent for this long.',
      }),
    },
    {
      purpose: 'Watches work that runs elsewhere, and reports by calling a URL.',
      api: {
        input: 'Work that runs elsewhere, and reports by calling a URL.',
        output: 'A monitor: work that runs elsewhere, and reports by calling `url`.',
      },
      // A monitor that paused itself would not notice that the work is back.
      policy: { overlap: 'ALLOW', pauseAfterLosses: 0 },
      onlyPolicy: ['pauseAfterLosses', 'pauseAfterSeconds', 'warnAfterSeconds'],
      describe: () => 'Ping from work that runs elsewhere',
    },
  ),
}

export type TargetKind = keyof typeof targets

/** A target as it was given: its values are checked, and its secrets may still stand for stored ones. */
export type GivenTarget<Kind extends TargetKind> = { kind: Kind } & z.output<(typeof targets)[Kind]['schema']>

type WithSecrets<Given> = { [Name in keyof Given]: [Given[Name]] extends [GivenSecrets] ? Variable[] : Given[Name] }

/** A target as it is stored. */
export type Target<Kind extends TargetKind = TargetKind> = { [K in Kind]: WithSecrets<GivenTarget<K>> }[Kind]

export const targetKinds = kindsOf<AboutTarget<object>>('Target', targets).map((about) => ({
  ...about,
  name: about.name as Lowercase<TargetKind>,
  kind: about.name.toUpperCase() as TargetKind,
}))

export type TargetOutline = (typeof targetKinds)[number]

export const targetOutlines = Object.fromEntries(targetKinds.map((about) => [about.kind, about])) as Record<
  TargetKind,
  TargetOutline
>
