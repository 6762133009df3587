import {
  type DocumentNode,
  type FieldNode,
  type GraphQLNamedType,
  type GraphQLSchema,
  getNamedType,
  getNullableType,
  isCompositeType,
  isInterfaceType,
  isListType,
  isObjectType,
  Kind,
  type OperationDefinitionNode,
  SchemaMetaFieldDef,
  type SelectionSetNode,
  TypeMetaFieldDef,
  valueFromASTUntyped,
} from 'graphql'
import { jsonLength } from './json.ts'
import {
  type Arguments,
  CHARACTERS_PER_POINT,
  lengths,
  pageSize,
  priceOf,
  sizedByParent,
  sizers,
  USUAL_LENGTH,
} from './prices.ts'
import { fragmentsOf } from './shape.ts'

type Variables = Record<string, unknown>

/** A number where no argument is involved, so that a request pays only for estimating the rest. */
type Cost = number | ((variables: Variables, parentSize: number) => number)

const amountOf = (cost: Cost, variables: Variables, parentSize: number) =>
  typeof cost === 'number' ? cost : cost(variables, parentSize)

function sum(costs: Cost[]): Cost {
  const fixed = costs.filter((cost) => typeof cost === 'number').reduce((total, cost) => total + cost, 0)
  const varying = costs.filter((cost) => typeof cost === 'function')
  if (varying.length === 0) return fixed
  return (variables, parentSize) => varying.reduce((total, cost) => total + cost(variables, parentSize), fixed)
}

function argumentsOf(node: FieldNode, variables: Variables): Arguments {
  const args: Arguments = {}
  for (const { name, value } of node.arguments ?? []) args[name.value] = valueFromASTUntyped(value, variables)
  return args
}

/**
 * Makes the function that estimates a valid operation: about the number of values in its largest possible answer.
 * It stops counting somewhere past `enough`.
 */
export function estimatorOf(
  schema: GraphQLSchema,
  document: DocumentNode,
  operation: OperationDefinitionNode,
  enough: number,
): (variables: Variables) => number {
  const fragments = fragmentsOf(document)
  // Measuring a large variable at each of a thousand uses would itself be slow.
  let argumentCosts = 0

  function ofField(node: FieldNode, parent: GraphQLNamedType): Cost {
    const coordinate = `${parent.name}.${node.name.value}`
    const field = fieldOf(parent, node.name.value)
    if (!field) return 1
    const [price, type] = [priceOf(coordinate), getNamedType(field.type)]
    const isList = isListType(getNullableType(field.type)) && isCompositeType(type)
    const inner = node.selectionSet ? ofSelections(node.selectionSet, type) : 0
    const length = isList ? (lengths[coordinate] ?? USUAL_LENGTH) : 1
    if (isList && sizedByParent.test(coordinate)) {
      return (variables, parentSize) => price + parentSize * amountOf(inner, variables, 0)
    }
    const sizer = type.name.endsWith('Connection') ? pageSize : sizers[coordinate]
    if (!sizer && !node.arguments?.length && typeof inner === 'number') return price + length * inner
    return (variables) => {
      if (argumentCosts > enough) return 0
      const args = argumentsOf(node, variables)
      const ofArguments = jsonLength(args, enough * CHARACTERS_PER_POINT) / CHARACTERS_PER_POINT
      argumentCosts += ofArguments
      const size = sizer?.(args) ?? 0
      return price + ofArguments + size + length * amountOf(inner, variables, size)
    }
  }

  function ofSelections({ selections }: SelectionSetNode, parent: GraphQLNamedType): Cost {
    return sum(
      selections.map((node) => {
        if (node.kind === Kind.FIELD) return ofField(node, parent)
        const fragment = node.kind === Kind.INLINE_FRAGMENT ? node : fragments.get(node.name.value)
        const type = fragment?.typeCondition && schema.getType(fragment.typeCondition.name.value)
        return fragment ? ofSelections(fragment.selectionSet, type ?? parent) : 0
      }),
    )
  }

  const root = schema.getRootType(operation.operation)
  const cost = root ? ofSelections(operation.selectionSet, root) : 0
  const defaults = Object.fromEntries(
    (operation.variableDefinitions ?? []).flatMap(({ variable, defaultValue }) =>
      defaultValue ? [[variable.name.value, valueFromASTUntyped(defaultValue)]] : [],
    ),
  )
  return (variables) => {
    argumentCosts = 0
    const amount = amountOf(cost, { ...defaults, ...variables }, 0)
    return Math.ceil(Math.max(amount, argumentCosts))
  }
}

function fieldOf(parent: GraphQLNamedType, name: string) {
  if (name === SchemaMetaFieldDef.name) return SchemaMetaFieldDef
  if (name === TypeMetaFieldDef.name) return TypeMetaFieldDef
  return isObjectType(parent) || isInterfaceType(parent) ? parent.getFields()[name] : undefined
}
