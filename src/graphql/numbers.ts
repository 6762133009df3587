// Transports read every number with its digits. Inside a JSON value it keeps them, and elsewhere it counts by its value.
import {
  type GraphQLSchema,
  type GraphQLType,
  getNamedType,
  isInputObjectType,
  Kind,
  type OperationDefinitionNode,
  typeFromAST,
  type ValueNode,
  valueFromASTUntyped,
} from 'graphql'
import { ExactNumber, numberOf } from '../json.ts'

type Variables = Record<string, unknown>

/** The value of a literal that is given for the scalar `JSON`. */
export function jsonOfLiteral(node: ValueNode, variables?: Variables | null): unknown {
  if (node.kind === Kind.INT || node.kind === Kind.FLOAT) return numberOf(node.value)
  if (node.kind === Kind.LIST) return node.values.map((item) => jsonOfLiteral(item, variables))
  if (node.kind !== Kind.OBJECT) return valueFromASTUntyped(node, variables)
  return Object.fromEntries(node.fields.map(({ name, value }) => [name.value, jsonOfLiteral(value, variables)]))
}

/** Makes plain, in place, each number in the variables that is no part of a JSON value, so that `5.0` is an `Int`. */
export function settleNumbers(schema: GraphQLSchema, operation: OperationDefinitionNode, variables: Variables): void {
  for (const { variable, type } of operation.variableDefinitions ?? []) {
    settle(variables, variable.name.value, typeFromAST(schema, type))
  }
}

function settle(holder: object, key: string | number, wrapped: GraphQLType | undefined): void {
  const value: unknown = Reflect.get(holder, key)
  if (typeof value !== 'object' || value === null) return
  const type = getNamedType(wrapped)
  if (!type || type.name === 'JSON') return
  if (value instanceof ExactNumber) Reflect.set(holder, key, Number(value))
  else if (Array.isArray(value)) for (const index of value.keys()) settle(value, index, type)
  else if (isInputObjectType(type)) for (const name in value) settle(value, name, type.getFields()[name]?.type)
}
