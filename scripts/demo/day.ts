import { type Client, type CronJobPatch, createClient, type Role } from '../../src/client/index.ts'
import { DAY, HOUR, MINUTE } from '../../src/domain/time.ts'
import { cron, fullDisk, liveJobs, shopJobs } from './jobs.ts'
import { present } from './present.ts'
import type { Services } from './services.ts'
import { saveShared } from './shared.ts'
import { addSellers } from './tenants.ts'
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

  await addSellers(url, admin)
  const cast = { services, assistantId: assistant.id, runnerId: runner.id, ...(await saveShared(admin, services)) }
  const jobs = shopJobs(cast)
  await admin.createCronJobs({ jobs: Object.entries(jobs).map(([dedupeKey, job]) => ({ ...job, dedupeKey })) })

  /** A job as a mutation names it. */
  async function job(dedupeKey: keyof typeof jobs) {
    const { id, version } = present(await admin.cronJobByKey({ dedupeKey }))
    return { id, expectedVersion: version }
  }
  return { cast, job, assistant, onCall: onCall.client }
}

/** Stands for a crontab on another machine, whose every run reports to its monitor. */
async function offsiteCopy(admin: Client) {
  const { target } = present(await admin.cronJobByKey({ dedupeKey: 'offsite' }))
  const url = present('pingUrl' in target ? target.pingUrl : null)
  return async (fails: boolean) => {
    await fetch(`${url}/start`, { method: 'POST', body: 'sending incremental file list' })
    const body = fails ? 'The connection was closed by the remote host' : 'Sent 1.4 GB in 212 files'
    await fetch(`${url}/${fails ? 12 : 0}`, { method: 'POST', body })
  }
}

export async function replayDay(stage: Stage) {
  const { admin, services, time } = stage
  const end = Math.floor(Date.now() / STEP_MS) * STEP_MS
  await time.visit(end - DAY - MINUTE)
  const { cast, job, assistant, onCall } = await setUp(stage)
  const { faults } = services
  const copyOffsite = await offsiteCopy(admin)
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
    await time.visit(at, () => at % (4 * HOUR) === 0 && copyOffsite(Math.floor((end - at) / (4 * HOUR)) === 2))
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

  const hoursAgo = (hours: number) => new Date(end - hours * HOUR).toISOString()
  const outage = { from: hoursAgo(16), until: hoursAgo(14.75), rerun: true }
  const { confirmation } = await onCall.backfillCronJob({ ...(await job('payouts')), ...outage })
  await onCall.approveConfirmation({ id: present(confirmation).id })
  await onCall.mute({ label: 'crm', until: hoursAgo(-48), reason: 'The old CRM is being switched off.' })
}
