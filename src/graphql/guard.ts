import { defaultFieldResolver, type GraphQLField, type GraphQLFieldResolver, type GraphQLSchema } from 'graphql'
import { nameOf } from '../commands/inputs/parse.ts'
import type { Role } from '../domain/model.ts'
import { Refusal, refuse, within } from '../domain/refusal.ts'
import { flawInText, MAX_JSON_DEPTH } from '../domain/storable.ts'
import { BadValue } from './builder.ts'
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
     webhookSigningSecret rotateWebhookSigningSecret setSchedulerSuspended`,
  ],
]

const rolesByField = new Map(fieldsByRoles.flatMap(([roles, names]) => names.split(/\s+/).map((name) => [name, roles])))

/** How deep in the arguments a JSON value can begin. */
const MAX_INPUT_DEPTH = 8

/** Refuses, by its path, any argument that is no valid date or that could not be stored. */
function checkValue(value: unknown, path: string[]): void {
  const fault = (flaw: string, at = path) => refuse('INVALID_INPUT', `${nameOf(at)} ${flaw}.`, [...at])
  if (value instanceof BadValue) fault(value.flaw)
  else if (typeof value === 'string') {
    const flaw = flawInText(value)
    if (flaw) fault(flaw)
  } else if (typeof value === 'object' && value !== null && path.length < MAX_INPUT_DEPTH + MAX_JSON_DEPTH) {
    for (const key in value) {
      path.push(key)
      checkValue(Reflect.get(value, key), path)
      path.pop()
    }
  }
}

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
      checkValue(args, [])
      return await within('input' in args ? ['input'] : [], () => resolve(parent, args, context, info))
    } catch (error) {
      if (hasUserErrors && error instanceof Refusal) return { userErrors: error.errors }
      throw error
    }
  }
}

/** Puts the checks of token, role and input in front of every root field. */
export function guardRootFields(schema: GraphQLSchema): GraphQLSchema {
  for (const type of [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()]) {
    for (const field of Object.values(type?.getFields() ?? {})) {
      const entry = field.subscribe ? 'subscribe' : 'resolve'
      field[entry] = guarded(field, field[entry] ?? defaultFieldResolver)
    }
  }
  return schema
}
