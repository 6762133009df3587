import {
  defaultFieldResolver,
  type GraphQLField,
  type GraphQLFieldResolver,
  type GraphQLSchema,
  isIntrospectionType,
  isObjectType,
} from 'graphql'
import { checkValue } from '../commands/inputs/hygiene.ts'
import type { Role } from '../domain/model.ts'
import { Refusal, refuse, within } from '../domain/refusal.ts'
import type { Context } from './context.ts'

const admins: Role[] = ['ADMIN']
const editors: Role[] = ['ADMIN', 'EDITOR']
const agents: Role[] = ['AGENT']
const authors: Role[] = ['ADMIN', 'EDITOR', 'AGENT']
const everyone: Role[] = ['ADMIN', 'EDITOR', 'VIEWER', 'AGENT']

/** Who may use each root field. A field that is missing here stops the start. Agents are further held to their grants. */
const fieldsByRoles: [Role[], string][] = [
  [
    everyone,
    `node viewer cronJob cronJobByKey cronJobs fire fires workflow workflowByName workflows workflowRun workflowRuns
     messages notifications confirmation confirmations actions previewSchedule eventCursor scheduler statistics
     fireStatusChanged fireHeartbeat cronJobChanged workflowRunChanged notificationCreated messageCreated
     confirmationChanged schedulerChanged`,
  ],
  [
    authors,
    `createCronJob createCronJobs updateCronJob setCronJobEnabled duplicateCronJob cancelCronJob runCronJobNow
     stopFire retryFire cancelWorkflowRun`,
  ],
  [agents, 'claimFires heartbeatFire recordRunResult releaseFire'],
  [editors, 'approveConfirmation rejectConfirmation saveWorkflow setGrant principals'],
  [
    admins,
    `createPrincipal updatePrincipal revokePrincipal rotateToken channels saveChannel deleteChannel
     webhookSigningSecret rotateWebhookSigningSecret setSchedulerSuspended adminChanged`,
  ],
]

const rolesByField = new Map(fieldsByRoles.flatMap(([roles, names]) => names.split(/\s+/).map((name) => [name, roles])))

type Resolver = GraphQLFieldResolver<unknown, Context>

function guarded(field: GraphQLField<unknown, Context>, resolve: Resolver): Resolver {
  const roles = rolesByField.get(field.name)
  if (!roles) throw new Error(`The root field ${field.name} does not say who may use it`)
  // A field whose result has userErrors reports bad input there; the others throw.
  const hasUserErrors = /Payload!$|^SchedulePreview!$/.test(String(field.type))
  return async (parent, args, context, info) => {
    const { role } = context.principal
    try {
      if (!roles.includes(role))
        refuse('FORBIDDEN', `${field.name} is for the role ${roles.join(' or ')}, not ${role}.`)
      // Bulk creation checks each job itself, so that it can name all the bad ones.
      checkValue(field.name === 'createCronJobs' ? { input: { ...args.input, jobs: null } } : args)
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
