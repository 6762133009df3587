// From the file's form of a job to the API's.
import { spec } from '../../client/definition.ts'
import { inOrder } from '../../client/in-order.ts'
import type { Field } from '../../spec/index.ts'
import { agentId, DEFAULT_RUNNER, findAgent } from '../agents.ts'
import type { Context } from '../context.ts'
import { durationSeconds } from '../duration.ts'
import { CliError } from '../errors.ts'
import type { ScheduleInput, TargetInput } from '../generated/graphql.ts'
import type { Io } from '../output/terminal.ts'
import type { JobsFile, ScheduleSpec, Secrets, TargetSpec } from './schema.ts'
import { STORED } from './stored.ts'

/** Takes the place of the default runner's id in a dry run, which must not make that agent. */
export const RUNNER_TO_BE = 'runner-to-be'

/** Takes the place of the id of a calendar or a workflow that the file has yet to make. */
export const TO_BE = 'to-be'

/** Whether the file has yet to make the thing with this name. */
export type IsPending = (section: keyof JobsFile, name: string | null | undefined) => boolean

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

/** Undefined keeps the stored value. */
export function secretOf({ env }: Io, path: string[], secret: Secrets[string]): string | undefined {
  if (typeof secret === 'string') return secret === STORED ? undefined : secret
  const value = env[secret.fromEnv]
  if (value) return value
  throw new MissingReference(path, `The environment variable ${secret.fromEnv} is empty or not set.`)
}

interface Converting {
  dryRun?: boolean
  /** Nothing is read from the environment. */
  withoutSecrets?: boolean
  /** Nor is a server asked: no id is real. */
  offline?: boolean
  isPending?: IsPending
}

export type TargetConverter = ReturnType<typeof targetConverter>

/** Returns a converter that looks each agent and workflow up once. */
export function targetConverter(context: Context, { dryRun, withoutSecrets, offline, isPending }: Converting = {}) {
  const lookups = new Map<string, Promise<string>>()

  async function idOf(path: string[], name: string, lookUp: () => Promise<string>): Promise<string> {
    if (offline) return 'unknown'
    const key = `${path.at(-1)} ${name}`
    const id = lookups.get(key) ?? lookUp()
    lookups.set(key, id)
    return id.catch((error) => {
      throw error instanceof CliError ? new MissingReference(path, error.message) : error
    })
  }

  const agent = (path: string[], name = DEFAULT_RUNNER) =>
    idOf(path, name, async () =>
      dryRun && name === DEFAULT_RUNNER
        ? ((await findAgent(context.client, name))?.id ?? RUNNER_TO_BE)
        : agentId(context.client, name),
    )

  const workflow = (path: string[], name: string) =>
    idOf(path, name, async () => {
      if (isPending?.('workflows', name)) return TO_BE
      const found = await context.client.workflowByName({ name })
      if (!found) throw new CliError(`No workflow is named "${name}".`)
      return found.id
    })

  // Always a list, as leaving it out would keep the stored entries.
  const variables = (path: string[], secrets: Secrets = {}) =>
    Object.entries(secrets).map(([name, secret]) => {
      const isLeftOut = (withoutSecrets || offline) && typeof secret !== 'string'
      return { name, value: isLeftOut ? undefined : secretOf(context.io, [...path, name], secret) }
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
