import {
  buildClientSchema,
  getIntrospectionQuery,
  getNamedType,
  isAbstractType,
  isLeafType,
  isRequiredArgument,
} from 'graphql'
import { defineAction, z } from '../../../src/index.ts'
import { until } from '../../support/api.ts'
import { startReceiver } from '../../support/receiver.ts'
import { finished, finishedRun, newAgent, notificationsOf, runNow, saveWorkflow } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'

/** Content that its readers may get back, and content that nobody may. */
export const [MARKER, WRITE_ONLY] = ['MARKER', 'WRITE_ONLY']

const actions = [
  defineAction({ name: 'echo', input: z.string(), run: (input) => input }),
  defineAction({ name: 'throw', run: (input) => Promise.reject(new Error(input)) }),
]

/**
 * A server with one of everything, on which each piece of content is marked with where it was put.
 * With `tenant`, all of it is that tenant's, and `server` is the admin inside it.
 */
export async function startWorld({ tenant = undefined } = {}) {
  const service = await startServer({ actions, logLevel: 'debug', tenantWebhookAllow: ['127.0.0.1'] })
  const allowedTargets = ['WEBHOOK', 'MESSAGE', 'AGENT', 'ACTION', 'WORKFLOW']
  await (tenant && service.mutate('saveTenantDefaults', { allowedTargets }))
  await (tenant && service.mutate('saveTenant', { key: tenant }))
  const server = tenant ? Object.assign(Object.create(service), service.inTenant(tenant)) : service
  const start = await server.eventCursor()
  const worker = await newAgent(server)
  const channel = await startReceiver()
  const saved = await server.mutate(
    'saveChannel',
    { name: 'ops', url: `${channel.url}/${WRITE_ONLY}` },
    'channel { id }',
  )
  const receiver = await startReceiver(({ path }, response) =>
    path.startsWith('/0') ? response.destroy() : response.writeHead(Number(path.slice(1, 4))).end(`${MARKER}-reply`),
  )
  const webhook = (status) => ({
    webhook: {
      url: `${receiver.url}/${status}/${MARKER}-path?key=${MARKER}-query`,
      headers: [{ name: 'x-key', value: WRITE_ONLY }],
      payload: `${MARKER}-payload`,
    },
  })
  const message = { message: { conversationId: 'room', text: `${MARKER}-text` } }
  const echo = { action: { name: 'echo', input: `${MARKER}-input` } }
  const throwing = { action: { name: 'throw', input: `${MARKER}-thrown` } }
  const workflowId = await saveWorkflow(server, { message, echo, call: webhook(200), throwing })

  const jobs = []
  async function fire(target) {
    const definition = { name: 'private job', dedupeKey: `key${jobs.length}`, target, policy: { maxAttempts: 1 } }
    jobs.push(await server.createJob({ ...definition, schedule: { cron: { expression: '0 0 29 2 *' } } }))
    return runNow(server, jobs.at(-1))
  }
  const stored = await fire(message)
  for (const target of [echo, throwing, ...[200, 400, 503, 504, 0].map(webhook)])
    await finished(server, await fire(target))
  const run = await finishedRun(server, await fire({ workflow: { workflowId, input: `${MARKER}-run` } }))

  const env = [{ name: 'KEY', value: WRITE_ONLY }]
  if (!tenant) {
    await fire({ command: { agentId: worker.id, command: `${MARKER}-command`, stdin: `${MARKER}-stdin`, env } })
    const [command] = await worker.claim({ commands: true })
    await worker.report(command, 'FAILED', { summary: `${MARKER}-summary`, output: `${MARKER}-output` })
  }
  await fire({ agent: { agentId: worker.id, message: `${MARKER}-prompt`, payload: `${MARKER}-context` } })
  const [claim] = await worker.claim()
  await worker.heartbeat(claim, true, `${MARKER}-note`)
  await worker.mutate('appendLog', { claimToken: claim.claimToken, text: `${MARKER}-log\n` })
  await worker.release(claim)
  await worker.report(claim, 'SUCCESS', { summary: `${MARKER}-late` })
  await until(() => channel.requests[0])

  const [notification] = await notificationsOf(server)
  const pending = await server.mutate('runCronJobNow', { id: jobs[0].id, expectedVersion: 1 }, 'confirmation { id }')
  const span = { id: jobs[0].id, expectedVersion: 1, from: '2020-01-01T00:00:00Z', until: '2021-01-01T00:00:00Z' }
  const asked = await server.mutate('backfillCronJob', span, 'confirmation { id }')
  const { backfill } = await server.mutate('approveConfirmation', asked.confirmation, 'backfill { id }')
  await until(async () => (await server.query(`{ backfill(id: "${backfill.id}") { finishedAt } }`)).backfill.finishedAt)
  const { calendar } = await server.mutate('saveCalendar', { name: 'weekend', weekdays: ['SUNDAY'] }, 'calendar { id }')
  await server.mutate('savePool', { name: 'database', maxRunning: 1 })
  const once = await server.createJob({
    name: 'private job',
    schedule: { once: { runAt: service.inMs(0) } },
    target: { webhook: { url: `${receiver.url}/400` } },
  })
  const incident = await until(async () => (await server.job(once.id, 'incident { id }')).incident)
  const { mute } = await server.mutate('mute', { cronJobId: once.id, until: service.inMs(86_400_000) }, 'mute { id }')
  const ids = {
    failedJob: once.id,
    incident: incident.id,
    mute: mute.id,
    cronJob: jobs[0].id,
    fire: stored.id,
    message: stored.messageId,
    workflow: workflowId,
    workflowRun: run.id,
    notification: notification.id,
    confirmation: pending.confirmation.id,
    backfill: backfill.id,
    channel: saved.channel.id,
    principal: worker.id,
  }
  const schema = buildClientSchema(await server.query(getIntrospectionQuery()))
  const id = (name) => `(id: "${ids[name]}")`
  const argumentsOf = {
    ...Object.fromEntries(
      ['cronJob', 'fire', 'workflow', 'workflowRun', 'confirmation', 'backfill'].map((name) => [name, id(name)]),
    ),
    calendar: `(id: "${calendar.id}")`,
    pool: '(name: "database")',
    calendarByName: '(name: "weekend")',
    node: id('fire'),
    fireHeartbeat: id('fire'),
    log: `(id: "${claim.fire.id}", first: 20)`,
    logAppended: `(id: "${claim.fire.id}")`,
    cronJobByKey: '(dedupeKey: "key0", includeEnded: true)',
    compareCronJob: `(input: { id: "${ids.cronJob}", patch: {} })`,
    compareWorkflow: '(input: { name: "other", steps: [] })',
    workflowByName: '(name: "flow")',
    messages: '(conversationId: "room", first: 20)',
    previewSchedule: `(schedule: { interval: { everySeconds: 60 } })`,
  }

  /** A root field with all that it can show, `depth` links deep. A feed is read from its beginning. */
  function everythingUnder(field, depth) {
    const takes = (argument) => field.args.some(({ name }) => name === argument)
    // Twenty hold all that there is here, and stay under the limit on a query's cost.
    const usual = takes('first') ? '(first: 20)' : takes('after') ? `(after: "${start}")` : ''
    const args = argumentsOf[field.name] ?? usual
    return `${field.name}${args} ${selectionOf(schema, getNamedType(field.type), depth)}`
  }
  return {
    service,
    server,
    schema,
    ids,
    jobs,
    start,
    worker,
    channel,
    everythingUnder,
    secrets: [worker.token, claim.claimToken, server.token],
  }
}

/** Ways to the same objects again, which would only make the selection too costly. */
const DETOURS = ['edges', 'statistics', 'replaces', 'replacedBy', 'current', 'fires', 'recentFires', 'auditLog']
/** Parts of an object, as opposed to links to other objects. */
const isPart = (type) => !type.getInterfaces?.().some(({ name }) => name === 'Node') && type.name !== 'Node'

function selectionOf(schema, type, depth) {
  if (isLeafType(type)) return ''
  if (isAbstractType(type)) {
    const variants = schema
      .getPossibleTypes(type)
      .map((variant) => `... on ${variant} ${fieldsOf(schema, variant, depth, true)}`)
    return `{ ${variants.join(' ')} }`
  }
  return fieldsOf(schema, type, depth, false)
}

function fieldsOf(schema, type, depth, aliased) {
  const fields = Object.values(type.getFields()).flatMap(({ name, args, type: wrapped }) => {
    const inner = getNamedType(wrapped)
    const left = isPart(inner) || name === 'nodes' ? depth : depth - 1
    if (left < 0 || args.some(isRequiredArgument) || (DETOURS.includes(name) && !isLeafType(inner))) return []
    return `${aliased ? `${type}_${name}: ` : ''}${name} ${selectionOf(schema, inner, left)}`
  })
  return `{ __typename ${fields.join(' ')} }`
}
