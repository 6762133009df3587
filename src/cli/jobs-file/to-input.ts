// From the file's form of a job to the API's.
import { agentId, DEFAULT_RUNNER, findAgent } from '../agents.ts'
import type { Context } from '../context.ts'
import { durationSeconds } from '../duration.ts'
import { CliError } from '../errors.ts'
import type { ScheduleInput, TargetInput } from '../generated/graphql.ts'
import type { ScheduleSpec, Secrets, TargetSpec } from './schema.ts'
import { STORED } from './stored.ts'

/** Takes the place of the default runner's id in a dry run, which must not make that agent. */
export const RUNNER_TO_BE = 'runner-to-be'

/** Something that a target names, and that does not exist. `path` starts inside the target. */
export class MissingReference extends CliError {
  readonly path: string[]

  constructor(path: string[], message: string) {
    super(message)
    this.path = path
  }
}

export function scheduleInput({ cron, every, at, timezone, startAt, endAt }: ScheduleSpec): ScheduleInput {
  if (cron !== undefined) return { cron: { expression: cron, timezone: timezone ?? 'UTC', startAt, endAt } }
  if (at !== undefined) return { once: { runAt: at } }
  return { interval: { everySeconds: durationSeconds(every ?? '') ?? 0, startAt, endAt } }
}

/** Returns a converter that looks each agent and workflow up once. */
export function targetConverter({ client, io }: Context, { dryRun = false } = {}) {
  const lookups = new Map<string, Promise<string>>()

  async function idOf(path: string[], name: string, lookUp: () => Promise<string>): Promise<string> {
    const key = `${path.at(-1)} ${name}`
    const id = lookups.get(key) ?? lookUp()
    lookups.set(key, id)
    return id.catch((error) => {
      throw error instanceof CliError ? new MissingReference(path, error.message) : error
    })
  }

  const agent = (kind: string, name = DEFAULT_RUNNER) =>
    idOf([kind, 'agent'], name, async () =>
      dryRun && name === DEFAULT_RUNNER ? ((await findAgent(client, name))?.id ?? RUNNER_TO_BE) : agentId(client, name),
    )

  const workflow = (name: string) =>
    idOf(['workflow', 'name'], name, async () => {
      const found = await client.workflowByName({ name })
      if (!found) throw new CliError(`No workflow is named "${name}".`)
      return found.id
    })

  // Always a list, as leaving it out would keep the stored entries.
  const variables = (path: string[], secrets: Secrets = {}) =>
    Object.entries(secrets).map(([name, secret]) => {
      if (typeof secret === 'string') return { name, value: secret === STORED ? undefined : secret }
      const value = io.env[secret.fromEnv]
      if (value) return { name, value }
      throw new MissingReference([...path, name], `The environment variable ${secret.fromEnv} is empty or not set.`)
    })

  return async (target: TargetSpec): Promise<TargetInput> => {
    if (target.command) {
      const { agent: name, env, ...rest } = target.command
      return { command: { ...rest, env: variables(['command', 'env'], env), agentId: await agent('command', name) } }
    }
    if (target.webhook) {
      return { webhook: { ...target.webhook, headers: variables(['webhook', 'headers'], target.webhook.headers) } }
    }
    if (target.agent) {
      const { agent: name, ...rest } = target.agent
      return { agent: { ...rest, agentId: await agent('agent', name) } }
    }
    if (target.workflow) {
      return { workflow: { workflowId: await workflow(target.workflow.name), input: target.workflow.input } }
    }
    if (target.action) return { action: target.action }
    if (target.message) return { message: target.message }
    throw new CliError('The target is missing.')
  }
}

/** Whether a refusal is only about the runner that a dry run did not make. */
export function isAboutRunnerToBe(target: TargetInput | null | undefined, field?: string[] | null): boolean {
  return (target?.command ?? target?.agent)?.agentId === RUNNER_TO_BE && field?.at(-1) === 'agentId'
}
