import {
  type DocumentNode,
  type FieldNode,
  type FragmentDefinitionNode,
  Kind,
  type SelectionNode,
  type SelectionSetNode,
  type ValueNode,
} from 'graphql'
import { count, type Limits, pastLimit } from './limits.ts'
import { tooDeep } from './parse.ts'

const CHARACTERS_PER_VALUE = 100

export const fragmentsOf = ({ definitions }: DocumentNode): Map<string, FragmentDefinitionNode> =>
  new Map(definitions.filter((node) => node.kind === Kind.FRAGMENT_DEFINITION).map((node) => [node.name.value, node]))

/**
 * Refuses a document that would be slow to validate, and so runs before validation. It counts with every
 * fragment written out, and stops at the first limit, so a fragment bomb costs no more than a plain query.
 * Returns the names of the fields that it selects.
 */
export function checkShape(document: DocumentNode, limits: Limits): Set<string> {
  const fieldNames = new Set<string>()
  const fragments = fragmentsOf(document)
  const reached = new Set<FragmentDefinitionNode>()
  const totals = { definitions: 0, selections: 0, aliases: 0, tokens: 0, comparisons: 0 }
  const flaws: Record<keyof typeof totals, (most: string) => string> = {
    definitions: (most) => `has more than ${most} operations and fragments`,
    selections: (most) => `selects more than ${most} fields, with its fragments written out`,
    aliases: (most) => `has more than ${most} aliases`,
    tokens: (most) => `has more than ${most} tokens, with its fragments written out`,
    comparisons: () => 'repeats the same fields too often',
  }
  const refusal = (flaw: string) => pastLimit(limits, 'QUERY_TOO_COMPLEX', `The query ${flaw}.`)

  function add(what: keyof typeof totals, amount = 1): void {
    totals[what] += amount
    if (totals[what] > limits[what]) throw refusal(flaws[what](count(limits[what])))
  }

  function sizeOf(value: ValueNode, nesting = 0): number {
    if (nesting > limits.nesting) throw tooDeep(limits)
    add('tokens')
    if (value.kind === Kind.LIST) return value.values.reduce((sum, item) => sum + sizeOf(item, nesting + 1), 1)
    if (value.kind === Kind.OBJECT) return value.fields.reduce((sum, item) => sum + sizeOf(item.value, nesting + 1), 1)
    return value.kind === Kind.STRING ? 1 + value.value.length / CHARACTERS_PER_VALUE : 1
  }

  const sizeOfArguments = (node: Pick<FieldNode, 'arguments'>) =>
    (node.arguments ?? []).reduce((sum, { value }) => sum + sizeOf(value), 0)

  /** The fields that land under one name, and the work of comparing one of them with all. */
  type Namesakes = { fields: FieldNode[]; work: number }

  function gather(selection: SelectionNode, byName: Map<string, Namesakes>, nesting: number): void {
    add('selections')
    if (nesting > limits.depth) throw refusal(`nests fragments more than ${limits.depth} levels deep`)
    selection.directives?.forEach(sizeOfArguments)
    if (selection.kind === Kind.FIELD) {
      fieldNames.add(selection.name.value)
      if (selection.alias) add('aliases')
      const name = (selection.alias ?? selection.name).value
      const namesakes = byName.get(name) ?? { fields: [], work: 0 }
      namesakes.fields.push(selection)
      // Validation compares them again within each enclosing fragment.
      namesakes.work += (1 + sizeOfArguments(selection)) * (1 + nesting / 2)
      byName.set(name, namesakes)
      return
    }
    const fragment = selection.kind === Kind.INLINE_FRAGMENT ? selection : fragments.get(selection.name.value)
    if (fragment?.kind === Kind.FRAGMENT_DEFINITION) reached.add(fragment)
    // Each spread is compared with the other spreads beside it, even one of a fragment that does not exist.
    if (selection.kind === Kind.FRAGMENT_SPREAD) {
      const spreads = byName.get('...') ?? { fields: [], work: 0 }
      add('comparisons', spreads.work++)
      byName.set('...', spreads)
    }
    for (const inner of fragment?.selectionSet.selections ?? []) gather(inner, byName, nesting + 1)
  }

  function walk(sets: SelectionSetNode[], depth: number): void {
    if (depth > limits.depth) throw refusal(`is more than ${limits.depth} fields deep`)
    const byName = new Map<string, Namesakes>()
    for (const { selections } of sets) for (const selection of selections) gather(selection, byName, 0)
    for (const { fields, work } of byName.values()) {
      if (fields.length > 1) add('comparisons', (fields.length - 1) * work)
      const inner = fields.flatMap((field) => field.selectionSet ?? [])
      if (inner.length > 0) walk(inner, depth + 1)
    }
  }

  add('definitions', document.definitions.length)
  for (const node of document.definitions) {
    if (node.kind !== Kind.OPERATION_DEFINITION) continue
    for (const { defaultValue } of node.variableDefinitions ?? []) if (defaultValue) sizeOf(defaultValue)
    walk([node.selectionSet], 1)
  }
  // Validation looks at unused fragments too.
  for (const node of document.definitions) {
    if (node.kind === Kind.FRAGMENT_DEFINITION && !reached.has(node)) walk([node.selectionSet], 1)
  }
  return fieldNames
}
