import {
  defaultFieldResolver,
  type GraphQLField,
  type GraphQLFieldResolver,
  type GraphQLSchema,
  getNamedType,
  isIntrospectionType,
  isObjectType,
} from 'graphql'
import { checkValue } from '../commands/inputs/hygiene.ts'
import { audiences } from '../domain/access/access.ts'
import type { Role } from '../domain/model.ts'
import { Refusal, refuse, within } from '../domain/refusal.ts'
import type { Context } from './context.ts'
import { optionsOf } from './field-options.ts'

type Resolver = GraphQLFieldResolver<unknown, Context>

function guarded(field: GraphQLField<unknown, Context>, resolve: Resolver): Resolver {
  const { access, checksItself } = optionsOf(field)
  if (!access) throw new Error(`The root field ${field.name} does not say who may use it`)
  const roles: Role[] = audiences[access]
  const type = getNamedType(field.type)
  // A field whose result has userErrors reports bad input there; the others throw.
  const hasUserErrors = isObjectType(type) && 'userErrors' in type.getFields()
  return async (parent, args, context, info) => {
    const { role } = context.principal
    try {
      if (!roles.includes(role))
        refuse('FORBIDDEN', `${field.name} is for the role ${roles.join(' or ')}, not ${role}.`)
      checkValue(checksItself ? { input: { ...args.input, [checksItself]: null } } : args)
      return await within('input' in args ? ['input'] : [], () => resolve(parent, args, context, info))
    } catch (error) {
      if (hasUserErrors && error instanceof Refusal) return { userErrors: error.errors }
      throw error
    }
  }
}

/** Puts the checks of token, role and input in front of every root field, and that of input wherever else there is any. */
export function guardFields(schema: GraphQLSchema): GraphQLSchema {
  const roots = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()]
  for (const type of Object.values(schema.getTypeMap()).filter(isObjectType)) {
    for (const field of isIntrospectionType(type) ? [] : Object.values(type.getFields())) {
      const entry = field.subscribe ? 'subscribe' : 'resolve'
      const resolve = field[entry] ?? defaultFieldResolver
      if (roots.includes(type)) field[entry] = guarded(field, resolve)
      else if (field.args.length > 0) {
        field.resolve = (parent, args, context, info) => {
          checkValue(args)
          return resolve(parent, args, context, info)
        }
      }
    }
  }
  return schema
}
