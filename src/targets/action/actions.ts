import { z } from 'zod'
import { storableText } from '../../domain/storable.ts'
import { DAY, SECOND } from '../../domain/time.ts'
import { jsonValuesOf } from '../../json.ts'
import type { ActionDefinition } from './define-action.ts'
import { asOperatorCode } from './operator-code.ts'

export type Action = ActionDefinition & Required<Pick<ActionDefinition, 'input' | 'timeoutSeconds' | 'safeToRepeat'>>

/** The operator's actions, by name. */
export type Actions = ReadonlyMap<string, Action>

const actionSchema = z.strictObject({
  name: z.string().regex(/^[\w.:/-]{1,100}$/, 'must be 1 to 100 letters, digits and . : / _ -'),
  description: z.string().optional(),
  input: z.custom<z.ZodType>((value) => value instanceof z.ZodType, 'must be a zod 4 schema').default(z.unknown()),
  timeoutSeconds: z
    .number()
    .positive()
    .max((7 * DAY) / SECOND)
    .default(60),
  safeToRepeat: z.boolean().default(false),
  run: z.custom<Action['run']>((value) => typeof value === 'function', 'must be a function'),
})

export function registerActions(definitions: unknown): Actions {
  const parsed = z.array(actionSchema).safeParse(definitions)
  if (!parsed.success)
    throw new Error(`The actions must be a list made with defineAction.\n${z.prettifyError(parsed.error)}`)
  const actions = new Map<string, Action>()
  for (const action of parsed.data) {
    if (actions.has(action.name)) throw new Error(`Two actions are named ${action.name}`)
    actions.set(action.name, action)
  }
  return actions
}

/** A job without input suits an action that takes nothing, or an object whose fields are all optional. */
export async function parseActionInput({ input: schema }: Action, input: unknown) {
  // A schema's own transforms may throw, and what they say may quote the input.
  const parse = (value: unknown) =>
    asOperatorCode(() => schema.safeParseAsync(value)).catch((thrown: unknown) => {
      const message = storableText(thrown instanceof Error ? thrown.message : 'it could not be read', 500)
      return z.never(message).safeParse(value)
    })
  const parsed = await parse(jsonValuesOf(input) ?? undefined)
  return parsed.success || input != null ? parsed : parse({})
}

export const inputSchemaOf = ({ input }: Action): unknown =>
  z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' })
