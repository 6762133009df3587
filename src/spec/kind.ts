// A schedule and a target are each exactly one of several kinds.
import type { z } from 'zod'
import { type Field, fieldsOf } from './field.ts'

export interface AboutKind {
  /** The descriptions of its input and output types in the API. */
  api: { input: string; output: string }
}

/** A kind as plain data. */
export interface Kind extends AboutKind {
  /** Its key in an input, such as `webhook`. */
  name: string
  label: string
  /** Its output type in the API, such as `WebhookTarget`. */
  typeName: string
  fields: Field[]
}

const capitalised = (name: string) => name.charAt(0).toUpperCase() + name.slice(1)

/** The API's scalar for a field, where an agent or a workflow is given by its id. */
export function scalarOf({ type, reference, choice }: Field): string {
  if (reference === 'agent' || reference === 'workflow') return 'ID'
  const scalars: Record<string, string> = { integer: 'Int', boolean: 'Boolean', instant: 'DateTime', json: 'JSON' }
  return choice?.name ?? scalars[type] ?? 'String'
}

export const mayReadAsNull = (field: Field): boolean =>
  field.content === true || (field.default === null && !field.nullReadsAs)

export function kindsOf<About extends AboutKind>(
  family: 'Schedule' | 'Target',
  entries: Record<string, About & { schema: z.ZodObject }>,
): (Omit<About, 'schema'> & Kind)[] {
  const types = new Map<string, string>()
  return Object.entries(entries).map(([key, { schema, ...about }]) => {
    const name = key.toLowerCase()
    const fields = fieldsOf(schema).map((field) => {
      // GraphQL lets no two kinds answer under one key with different types.
      const type = `${scalarOf(field)} ${mayReadAsNull(field)}`
      if (!types.has(field.outputName)) types.set(field.outputName, type)
      return types.get(field.outputName) === type
        ? field
        : { ...field, resultKey: name + capitalised(field.outputName) }
    })
    const label = capitalised(name)
    return { ...about, name, label, typeName: label + family, fields } as Omit<About, 'schema'> & Kind
  })
}
