import { type Client, type CronJobPatch, createClient, type Role } from '../../src/client/index.ts'
import { DAY, HOUR, MINUTE } from '../../src/domain/time.ts'
import { cron, fullDisk, liveJobs, shopJobs } from './jobs.ts'
import type { Services } from './services.ts'
import type { TimeMachine } from './time-machine.ts'

/** Every schedule of the day falls on a multiple of this, so no occurrence is missed. */
const STEP_MS = 15 * MINUTE

interface Stage {
  url: string
  admin: Client
  services: Services
  time: TimeMachine
  startWorkers(tokens: { assistant: string; runner: string }): void
}

function present<Value>(value: Value | null | undefined): Value {
  if (value == null) throw new Error('The server left out something that the demo needs')
  return value
}

async function setUp({ url, admin, services, startWorkers }: Stage) {
  async function addPrincipal(name: string, role: Role) {
    const made = await admin.createPrincipal({ name, role })
    const token = present(made.token)
    return { id: present(made.principal).id, token, client: createClient({ url, token }) }
  }
  const assistant = await addPrincipal('shop-assistant', 'AGENT')
  const runner = await addPrincipal('db-host', 'AGENT')
  const onCall = await addPrincipal('on-call', 'EDITOR')
  await addPrincipal('wallboard', 'VIEWER')
  startWorkers({ assistant: assistant.token, runner: runner.token })

  await admin.saveChannel({ name: 'ops-alerts', url: services.url('/alerts'), format: 'SLACK' })
  const { workflow } = await admin.saveWorkflow({
    name: 'sales-report',
    steps: [
      { name: 'extract', target: { webhook: { url: services.url('/sales') } } },
      { name: 'render', target: { action: { name: 'render-report' } } },
      { name: 'upload', target: { webhook: { url: services.url('/upload') } } },
      { name: 'announce', target: { message: { conversationId: 'finance', text: 'The sales report is ready.' } } },
    ],
  })
  const cast = { services, assistantId: assistant.id, runnerId: runner.id, workflowId: present(workflow).id }
  const jobs = shopJobs(cast)
  await admin.createCronJobs({ jobs: Object.entries(jobs).map(([dedupeKey, job]) => ({ ...job, dedupeKey })) })

  /** A job as a mutation names it. */
  async function job(dedupeKey: keyof typeof jobs) {
    const { id, version } = present(await admin.cronJobByKey({ dedupeKey }))
    return { id, expectedVersion: version }
  }
  return { cast, job, assistant, onCall: onCall.client }
}

export async function replayDay(stage: Stage) {
  const { admin, services, time } = stage
  const end = Math.floor(Date.now() / STEP_MS) * STEP_MS
  await time.visit(end - DAY - MINUTE)
  const { cast, job, assistant, onCall } = await setUp(stage)
  const { faults } = services
  const edit = async (client: Client, key: Parameters<typeof job>[0], patch: CronJobPatch) =>
    client.updateCronJob({ ...(await job(key)), patch })

  const incidentsByHoursAgo: Record<number, () => unknown> = {
    20: () => faults.set('/crm', { status: 410, body: { error: 'This API has been retired' } }),
    16: () => ['/rates', '/payouts', '/carts', '/inventory'].map((path) => faults.set(path, { status: 503 })),
    14.75: () => ['/rates', '/payouts', '/carts', '/inventory'].map((path) => faults.delete(path)),
    14: () => edit(onCall, 'inventory', { policy: { overlap: 'QUEUE', pauseAfterLosses: 20 } }),
    9: () => faults.set('/search', 'hang'),
    8: () => faults.delete('/search'),
    7: () => edit(admin, 'backup', { target: fullDisk(cast) }),
    6: () => faults.set('/upload', { status: 403, body: { error: 'The upload key has expired' } }),
    5: () => faults.delete('/upload'),
    4: async () => onCall.setCronJobEnabled({ id: (await job('newsletter')).id, enabled: false }),
    3: () => edit(onCall, 'inventory', { schedule: cron('*/15 * * * *'), labels: ['catalog', 'critical'] }),
    2.25: () => faults.set('/rates', { status: 429 }),
    2: () => faults.delete('/rates'),
    1: () => faults.set('/inventory', { status: 500, body: { error: 'Unknown warehouse: rotterdam' } }),
  }
  for (let at = end - DAY; at <= Date.now(); at += STEP_MS) {
    await incidentsByHoursAgo[(end - at) / HOUR]?.()
    await time.visit(at)
  }
  await time.returnToPresent()

  await admin.createCronJobs({ jobs: liveJobs(cast) })
  for (const key of ['legacy', 'rates'] as const) {
    await admin.setGrant({ cronJobId: (await job(key)).id, agentId: assistant.id, level: 'MANAGE' })
  }
  await assistant.client.cancelCronJob({
    ...(await job('legacy')),
    reason: 'The old CRM answers 410 Gone to every export.',
  })
  await assistant.client.runCronJobNow(await job('rates'))
}
