import {
  type DocumentNode,
  type FieldNode,
  type GraphQLField,
  type GraphQLNamedType,
  type GraphQLSchema,
  getNamedType,
  getNullableType,
  isCompositeType,
  isInterfaceType,
  isIntrospectionType,
  isListType,
  isObjectType,
  Kind,
  type OperationDefinitionNode,
  SchemaMetaFieldDef,
  type SelectionSetNode,
  TypeMetaFieldDef,
  valueFromASTUntyped,
} from 'graphql'
import { FEW, optionsOf, type SentArguments } from '../field-options.ts'
import { jsonLength } from './json.ts'
import { fragmentsOf } from './shape.ts'

const ROOT_FIELD_COST = 100
/** An argument costs 1 for this many characters, each time that it is used. */
const CHARACTERS_PER_POINT = 64

/** graphql-js makes these lists, so they cannot declare their `items`. The others among them have few. */
const introspectionItems: Record<string, number> = {
  '__Schema.types': 200,
  '__Type.fields': 4,
  '__Type.inputFields': 1,
  '__Type.interfaces': 1,
  '__Type.possibleTypes': 1,
  '__Field.args': 1,
}

type Field = GraphQLField<unknown, unknown>

/** Throws for a list of objects that does not say. */
function itemsOf(parent: GraphQLNamedType, field: Field): number | 'parentSize' {
  if (!isListType(getNullableType(field.type)) || !isCompositeType(getNamedType(field.type))) return 1
  const coordinate = `${parent.name}.${field.name}`
  const items = isIntrospectionType(parent) ? (introspectionItems[coordinate] ?? FEW) : optionsOf(field).items
  if (items === undefined) throw new Error(`The list ${coordinate} does not say how many items it has`)
  return items
}

const sizeOf = (field: Field) =>
  optionsOf(field).size ?? (getNamedType(field.type).extensions.size as ((args: SentArguments) => number) | undefined)

/** Throws unless every list of objects has a length, so that a new field cannot be cheap by oversight. */
export function requireSizes(schema: GraphQLSchema): GraphQLSchema {
  const fieldsOf = (type: GraphQLNamedType): Field[] =>
    isObjectType(type) || isInterfaceType(type) ? Object.values(type.getFields()) : []
  for (const parent of Object.values(schema.getTypeMap())) {
    for (const field of fieldsOf(parent)) {
      itemsOf(parent, field)
      const type = getNamedType(field.type)
      if (!sizeOf(field) && fieldsOf(type).some((list) => itemsOf(type, list) === 'parentSize'))
        throw new Error(`${parent.name}.${field.name} does not give the size that the lists of ${type.name} take`)
    }
  }
  return schema
}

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

function argumentsOf(node: FieldNode, variables: Variables): SentArguments {
  const args: SentArguments = {}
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
    const field = fieldOf(parent, node.name.value)
    if (!field) return 1
    const isRoot = parent === schema.getQueryType() || parent === schema.getMutationType()
    const price = optionsOf(field).cost ?? (isRoot && !field.name.startsWith('__') ? ROOT_FIELD_COST : 1)
    const inner = node.selectionSet ? ofSelections(node.selectionSet, getNamedType(field.type)) : 0
    const length = itemsOf(parent, field)
    if (length === 'parentSize') return (variables, parentSize) => price + parentSize * amountOf(inner, variables, 0)
    const sizer = sizeOf(field)
    if (!sizer && !node.arguments?.length && typeof inner === 'number') return price + length * inner
    return (variables) => {
      if (argumentCosts > enough) return 0
      const args = argumentsOf(node, variables)
      const ofArguments = jsonLength(args, enough * CHARACTERS_PER_POINT) / CHARACTERS_PER_POINT
      argumentCosts += ofArguments
      const size = sizer?.(args) ?? 0
      return (
        price +
        (optionsOf(field).surcharge?.(args) ?? 0) +
        ofArguments +
        size +
        length * amountOf(inner, variables, size)
      )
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
