// The API's types for the fields and kinds of src/spec.
import type { FieldMap, InputFieldBuilder, InputType, ObjectFieldBuilder, OutputType } from '@pothos/core'
import type { Variable } from '../../spec/field.ts'
import type { Field, Kind } from '../../spec/index.ts'
import { mayReadAsNull, scalarOf } from '../../spec/kind.ts'
import { builder, enumOf } from '../builder.ts'
import type { Context } from '../context.ts'
import { required } from '../loaders.ts'
import { Principal, Workflow } from './refs.ts'

type Types = typeof builder.$inferSchemaTypes

export const CONTENT = 'Content: null for viewers.'

const secretInput = (name: string, description: string) =>
  builder.inputType(name, {
    description,
    fields: (t) => ({
      name: t.string({ required: true }),
      value: t.string({ description: 'Never read back. In an update, leaving it out keeps the stored value.' }),
    }),
  })

const secretInputs = {
  header: secretInput('HeaderInput', 'A request header.'),
  variable: secretInput('EnvInput', 'An environment variable.'),
}

const enums = new Map<string, ReturnType<typeof enumOf>>()

function leafOf(field: Field) {
  const { choice } = field
  if (choice && !enums.has(choice.name)) enums.set(choice.name, enumOf(choice.name, choice.description, choice.values))
  const name = scalarOf(field)
  return (enums.get(name) ?? name) as InputType<Types> & OutputType<Types>
}

export function inputFields(t: InputFieldBuilder<Types, 'InputObject'>, fields: Field[]) {
  const entries = fields.map((field) => {
    const input = t.field({
      type: field.secret ? [secretInputs[field.secret]] : field.type === 'labels' ? ['String'] : leafOf(field),
      required: field.required,
      description: field.api?.input ?? field.description,
      defaultValue: field.api?.statesDefault && (field.default as never),
    })
    return [field.name, input] as const
  })
  return Object.fromEntries(entries)
}

/** The type of a field when it is read, and how its stored value becomes one. */
function readingOf(field: Field): [OutputType<Types> | ['String'], (stored: never, context: Context) => unknown] {
  if (field.secret) return [['String'], (stored: Variable[]) => stored.map(({ name }) => name)]
  if (field.reference === 'agent') return [Principal, (id, { load }) => required(load.principal(id))]
  if (field.reference === 'workflow') return [Workflow, (id, { load }) => required(load.workflow(id))]
  const type = field.type === 'labels' ? (['String'] as ['String']) : leafOf(field)
  return [type, field.content ? (stored, context) => context.content(stored) : (stored) => stored ?? field.nullReadsAs]
}

export function outputFields<Shape extends object>(t: ObjectFieldBuilder<Types, Shape>, fields: Field[]): FieldMap {
  const entries = fields.map((field) => {
    const [type, read] = readingOf(field)
    const description = field.api?.output ?? field.description
    const output = t.field({
      type,
      nullable: mayReadAsNull(field),
      description: [description, field.content && CONTENT].filter(Boolean).join(' ') || undefined,
      resolve: (shape, _, context) => read(Reflect.get(shape, field.name) as never, context) as never,
    })
    return [field.outputName, output] as const
  })
  return Object.fromEntries(entries)
}

/** An input that takes exactly one of the kinds. */
export function oneOfInput<Shape extends object>(
  name: string,
  description: string,
  kinds: Kind[],
): PothosSchemaTypes.InputObjectRef<Types, Shape> {
  const inputs = kinds.map((kind) => {
    const options = { description: kind.api.input }
    const type = builder.inputType(`${kind.typeName}Input`, { ...options, fields: (t) => inputFields(t, kind.fields) })
    return [kind.name, type] as const
  })
  return builder.inputRef<Shape>(name).implement({
    description,
    isOneOf: true,
    fields: (t) => Object.fromEntries(inputs.map(([key, type]) => [key, t.field({ type })])) as never,
  }) as PothosSchemaTypes.InputObjectRef<Types, Shape>
}
