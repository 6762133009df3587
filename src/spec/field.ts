// A field is a zod schema, which holds the rules of its value, and what the ways in and out must know about it.
import { z } from 'zod'
import { list } from './values.ts'

/** `text` is one line and `prose` several. The API, the file, the CLI, MCP and the editor each have a table of these. */
export type FieldType = 'text' | 'prose' | 'integer' | 'boolean' | 'choice' | 'instant' | 'json' | 'labels' | 'secrets'

export interface About {
  label: string
  /** For the API's reference. */
  description?: string
  /** Makes the field optional. Stored definitions that lack the field get this too. */
  default?: unknown
  /** What the API answers while the stored value is null. */
  nullReadsAs?: string
  unit?: 'seconds'
  /** Viewers may not read it. */
  content?: true
  /** It is a list of names and values, and the values are never read back. */
  secret?: 'header' | 'variable'
  /** It names one of these, by which jobs can be filtered. */
  reference?: 'agent' | 'workflow' | 'action' | 'conversation' | 'pool'
  /** Under `templates`, its references are filled in as this place needs. JSON and secrets need not say so. */
  template?: 'text' | 'url' | 'body' | 'input'
  /** It is shown in a fixed-width font. */
  code?: true
  /** It matters only to the targets that an agent claims. */
  agentsOnly?: true
  /** The API's enum, with the description of each value. */
  choice?: { name: string; description: string; values: Record<string, string> }

  // The rest is for where one way in differs from what it would derive.
  api?: { input?: string; output?: string; statesDefault?: true }
  file?: { name?: string; description?: string; optional?: true }
  flag?: [usage: string, help: string]
  /** What a model is told. */
  mcp?: string
  editor?: { label?: string; hint?: string; placeholder?: string; inputMode?: 'url'; options?: Record<string, string> }
}

/** A field as plain data. */
export interface Field extends About {
  name: string
  type: FieldType
  required: boolean
  /** Its name in a jobs file. */
  fileName: string
  /** Its name when read from the API: `agent` for `agentId`, and `headerNames` for `headers`. */
  outputName: string
  /** Its key in the answers to our own fragments, which is `outputName` unless that needs an alias. */
  resultKey: string
}

const registry = new WeakMap<z.core.$ZodType, About & { type: FieldType }>()

function registered<Schema extends z.ZodType>(type: FieldType, schema: Schema, about: About): Schema {
  const own = schema.clone()
  registry.set(own, { ...about, type })
  return own
}

export function field<Value>(
  type: FieldType,
  schema: z.ZodType<Value>,
  about: About & { default: null },
): z.ZodType<Value | null>
export function field<Value>(
  type: FieldType,
  schema: z.ZodType<Value>,
  about: About & { default?: NoInfer<Value> },
): z.ZodType<Value>
export function field(type: FieldType, schema: z.ZodType, about: About): z.ZodType {
  const filled = about.default === undefined ? schema : schema.nullish().transform((value) => value ?? about.default)
  return registered(type, filled, about)
}

type Options<Value extends string> = { name: string; description: string; values: Record<Value, string> }

export function choice<const Value extends string>(
  options: Options<Value>,
  about: About & { default: null },
): z.ZodType<Value | null>
export function choice<const Value extends string>(
  options: Options<Value>,
  about: About & { default?: NoInfer<Value> },
): z.ZodType<Value>
export function choice(options: Options<string>, about: About): z.ZodType {
  return field<unknown>('choice', z.enum(Object.keys(options.values)), { ...about, choice: options })
}

/** Any JSON that the server can store. It is always optional, and always content. */
export const json = (about: About) => field('json', z.unknown(), { ...about, default: null, content: true, code: true })

export interface Variable {
  name: string
  value: string
}

/** A list or a value that is left out stands for the stored one. */
export type GivenSecrets = { name: string; value?: string | null }[] | null | undefined

export function secrets(
  rules: { name: z.ZodString; value: z.ZodString; max: number },
  about: About & Required<Pick<About, 'secret'>>,
): z.ZodType<GivenSecrets> {
  const schema = list(z.object({ name: rules.name, value: rules.value.nullish() }), rules.max)
    .nullish()
    // Keeps the key, and so its place among the fields, when the list is left out.
    .transform((given) => given)
  return registered('secrets', schema, { ...about, default: [] })
}

function outputNameOf(name: string, { secret, reference }: About): string {
  if (secret) return `${name.replace(/s$/, '')}Names`
  return reference === 'agent' || reference === 'workflow' ? reference : name
}

export function fieldsOf({ shape }: z.ZodObject): Field[] {
  return Object.entries(shape).map(([name, schema]) => {
    const about = registry.get(schema)
    if (!about) throw new Error(`${name} must be made with field(), choice(), json() or secrets()`)
    const outputName = outputNameOf(name, about)
    const names = { name, fileName: about.file?.name ?? name, outputName, resultKey: outputName }
    return { ...about, ...names, required: about.default === undefined }
  })
}

export const defaultsOf = (fields: Field[]): Record<string, unknown> =>
  Object.fromEntries(fields.filter(({ required }) => !required).map((field) => [field.name, field.default]))
