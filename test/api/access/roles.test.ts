import { getNamedType, getNullableType, isEnumType, isInputObjectType, isListType, isNonNullType } from 'graphql'
import { expect, test } from 'vitest'
import { MINUTE, until } from '../../support/api.ts'
import { startWorld } from './world.ts'

const [ADMIN, EDITOR, VIEWER, AGENT] = ['ADMIN', 'EDITOR', 'VIEWER', 'AGENT']

/** Who may use each root field. A new field fails the test until it is placed here. */
const rules = [
  [
    [ADMIN, EDITOR, VIEWER, AGENT],
    `backfill backfills backfillChanged labels incidents mutes viewOutdated
     actions confirmation confirmations cronJob cronJobByKey cronJobs eventCursor fire fires messages node
     notifications previewSchedule scheduler statistics viewer workflow workflowByName workflowRun workflowRuns
     workflows confirmationChanged cronJobChanged fireHeartbeat fireStatusChanged messageCreated notificationCreated
     schedulerChanged workflowRunChanged pool pools calendar calendarByName calendars holidayRegions sharedAgents tenant`,
  ],
  [
    [ADMIN, EDITOR, AGENT],
    `log logAppended
     backfillCronJob stopBackfill resumeWorkflowRun
     cancelCronJob cancelWorkflowRun createCronJob createCronJobs duplicateCronJob retryFire runCronJobNow
     setCronJobEnabled stopFire updateCronJob skipNextOccurrence restoreSkippedOccurrences rotatePingUrl`,
  ],
  [
    [ADMIN, EDITOR],
    'setCronJobsEnabled cancelCronJobs decideCancellations approveConfirmation principals rejectConfirmation saveWorkflow setGrant savePool deletePool saveCalendar deleteCalendar deleteCronJob',
  ],
  [[ADMIN, EDITOR], 'acknowledgeIncident mute unmute'],
  [[ADMIN, EDITOR], 'assignToFile compareCronJob compareWorkflow deleteWorkflow fileEntries'],
  [[ADMIN, EDITOR, VIEWER], 'tenants'],
  [
    [ADMIN],
    `adminChanged channels createPrincipal deleteChannel revokePrincipal rotateToken rotateWebhookSigningSecret saveChannel
     setSchedulerSuspended updatePrincipal webhookSigningSecret deleteTenant issueToken saveTenant saveTenantDefaults
     tenantDefaults testChannel`,
  ],
  [[AGENT], 'appendLog claimFires heartbeatFire recordRunResult recordRunResults releaseFire'],
]

/** The least that GraphQL accepts as a value of the type. */
function blank(type) {
  if (isListType(getNullableType(type))) return '[]'
  const named = getNamedType(type)
  if (isEnumType(named)) return named.getValues()[0].name
  if (!isInputObjectType(named)) return { Int: '1', Boolean: 'false' }[named.name] ?? '""'
  const fields = Object.values(named.getFields())
  const needed = named.isOneOf ? fields.slice(0, 1) : fields.filter((field) => isNonNullType(field.type))
  return `{ ${needed.map((field) => `${field.name}: ${blank(field.type)}`).join(' ')} }`
}

test('every root field lets in exactly its roles, and nobody without a valid token', {
  timeout: 3 * MINUTE,
}, async () => {
  const { server, schema, jobs, everythingUnder } = await startWorld()
  const callers = { [ADMIN]: server }
  for (const role of [EDITOR, VIEWER, AGENT]) callers[role] = await server.principal(role)
  for (const { id } of jobs)
    await server.mutate('setGrant', { cronJobId: id, agentId: callers[AGENT].id, level: 'READ' })
  const revoked = await server.principal(ADMIN)
  await server.mutate('revokePrincipal', { id: revoked.id })

  const codesIn = ({ errors = [], data }) => [
    ...errors.map((error) => error.extensions?.code ?? error.code),
    ...(Object.values(data ?? {})[0]?.userErrors ?? []).map(({ code }) => code),
  ]
  const ask = {
    Query: (api, field) => api.raw(`{ ${everythingUnder(field, 0)} }`),
    Mutation(api, { name, args: [input] }) {
      // Its blank target is an action, which an agent may not use.
      const job = `{ name: "" schedule: { cron: { expression: "" } } target: { message: { conversationId: "" text: "" } } }`
      const value = name === 'createCronJob' ? `{ job: ${job} }` : input && blank(input.type)
      return api.raw(`mutation { ${name}${value ? `(input: ${value})` : ''} { userErrors { code } } }`)
    },
    async Subscription(api, field) {
      const subscription = api.subscribe(`subscription { ${everythingUnder(field, 0)} }`)
      await until(() => subscription.events[0] ?? subscription.errors[0])
      await subscription.close()
      return { errors: subscription.errors }
    },
  }

  const admitted = {}
  for (const root of [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()]) {
    for (const field of Object.values(root.getFields())) {
      admitted[field.name] = []
      for (const [role, api] of Object.entries(callers)) {
        const codes = codesIn(await ask[root.name](api, field))
        if (codes.includes('FORBIDDEN')) continue
        admitted[field.name].push(role)
        expect(
          codes.filter((code) => code !== 'INVALID_INPUT' && code !== 'NOT_FOUND'),
          field.name,
        ).toEqual([])
      }
      // Bad tokens are rate-limited, so they try one field of each kind.
      const badTokens = field === Object.values(root.getFields())[0] ? [server.as('a-wrong-token'), revoked] : []
      for (const stranger of [server.as(undefined), ...badTokens]) {
        // A WebSocket with a bad token is closed with 4403.
        const [code] = codesIn(await ask[root.name](stranger, field))
        expect(code, field.name).toBeOneOf(['UNAUTHENTICATED', 4403])
      }
    }
  }
  expect(admitted).toEqual(
    Object.fromEntries(rules.flatMap(([roles, names]) => names.split(/\s+/).map((name) => [name, roles]))),
  )
})
