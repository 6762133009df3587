// From the file's form of a job to the API's.
import { spec } from '../../client/definition.ts'
import { inOrder } from '../../client/in-order.ts'
import type { Field } from '../../spec/index.ts'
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

/** Null asks for the default, where an update would keep a zone that is left out. */
export function scheduleInput(schedule: ScheduleSpec): ScheduleInput {
  const kinds = spec.schedules.filter(({ fields: [first] }) => first && schedule[first.fileName] !== undefined)
  const inputs = kinds.map(({ name, fields }) => {
    const values = fields.map((field) => {
      const written = schedule[field.fileName]
      return [field.name, written && field.unit ? durationSeconds(written) : (written ?? null)]
    })
    return [name, Object.fromEntries(values)]
  })
  return Object.fromEntries(inputs)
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

  const agent = (path: string[], name = DEFAULT_RUNNER) =>
    idOf(path, name, async () =>
      dryRun && name === DEFAULT_RUNNER ? ((await findAgent(client, name))?.id ?? RUNNER_TO_BE) : agentId(client, name),
    )

  const workflow = (path: string[], name: string) =>
    idOf(path, name, async () => {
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

  function inputOf({ secret, reference }: Field, path: string[], written: unknown): unknown {
    if (secret) return variables(path, written as Secrets | undefined)
    if (reference === 'agent') return agent(path, written as string | undefined)
    return reference === 'workflow' ? workflow(path, written as string) : written
  }

  return async (target: TargetSpec): Promise<TargetInput> => {
    const kind = spec.targets.find(({ name }) => target[name])
    if (!kind) throw new CliError('The target is missing.')
    const input: Record<string, unknown> = {}
    // The agent comes last, so that no runner is made for a target that is then refused.
    for (const field of inOrder(kind.fields, [], ['agentId'])) {
      input[field.name] = await inputOf(field, [kind.name, field.fileName], target[kind.name]?.[field.fileName])
    }
    return { [kind.name]: input } as unknown as TargetInput
  }
}

/** Whether a refusal is only about the runner that a dry run did not make. */
export function isAboutRunnerToBe(target: TargetInput | null | undefined, field?: string[] | null): boolean {
  return (target?.command ?? target?.agent)?.agentId === RUNNER_TO_BE && field?.at(-1) === 'agentId'
}
