// Fills a released server through its API, and leaves it at rest with work open in every state. Nothing that is
// waiting comes due for five minutes, so the API shows the same until the server is killed.
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, vi } from 'vitest'
import { createClient } from './versions.ts'

export const MINUTE = 60_000
export const DAY = 24 * 60 * MINUTE
/** As many requests as a node opens to one URL. */
export const HERD = 64

const fromNow = (ms) => new Date(Date.now() + ms).toISOString()
/** As `expect.poll`, which a hook may not call. */
function eventually(read, what = undefined) {
  const matcher = (name) => (expected) =>
    vi.waitFor(async () => expect(await read(), what)[name](expected), { timeout: 60_000, interval: 100 })
  return { toEqual: matcher('toEqual'), toHaveLength: matcher('toHaveLength'), toMatchObject: matcher('toMatchObject') }
}

const everySecond = { interval: { everySeconds: 1 } }
const distant = { cron: { expression: '@yearly', startAt: fromNow(30 * DAY) } }
const message = (text) => ({ message: { conversationId: 'ops', text } })

/** Jobs whose five occurrences fall within two weeks. Today's server refuses to create the first two. */
export const CALENDAR = {
  // Every 15 seconds; it ends before there are more than a catch-up covers.
  eventbridge: { cron: { expression: '0/15 * * * ? *', endAt: fromNow(DAY + 60 * MINUTE) } },
  quartz: { cron: { expression: '0 0 12 ? * 2-6' } },
  vancouver: { cron: { expression: '0 9 * * *', timezone: 'America/Vancouver' } },
  berlin: { cron: { expression: '30 2 * * MON-FRI', timezone: 'Europe/Berlin' } },
  macro: { cron: { expression: '@hourly', endAt: fromNow(20 * DAY) } },
  interval: { interval: { everySeconds: 5400 } },
}

export async function fill(url, adminToken, receiver) {
  const admin = createClient({ url, token: adminToken })
  const jobs = {}
  const people = {}

  const webhook = (path, more = {}) => ({
    webhook: {
      url: receiver.url + path,
      headers: [{ name: 'X-Api-Key', value: 'write-only' }],
      payload: { text: 'Grüße 🔥', numbers: [1, -2.5, 1e21], nothing: null },
      timeoutSeconds: 3600,
      ...more,
    },
  })
  const action = (name, path) => ({ action: { name, input: { url: receiver.url + path } } })
  const prompt = () => ({ agent: { agentId: people.assistant.id, message: 'Sum up', payload: { week: 1 } } })
  const command = () => ({
    command: {
      agentId: people.runner.id,
      command: 'echo "$SECRET $(cat)"',
      env: [{ name: 'SECRET', value: 'write-only' }],
      stdin: 'input',
      timeoutSeconds: 3600,
    },
  })
  async function workflow(name, middle) {
    const targets = {
      first: webhook(`/ok/${name}/first`),
      note: message(name),
      middle,
      last: webhook(`/ok/${name}/last`),
    }
    const steps = Object.entries(targets).map(([name, target]) => ({ name, target }))
    return { workflow: { workflowId: (await admin.saveWorkflow({ name, steps })).workflow.id, input: { for: name } } }
  }

  /** Unless `more` says otherwise, the job fires once, a second from now. */
  async function add(name, target, more = {}, client = admin) {
    const job = { name, dedupeKey: name, schedule: everySecond, maxRuns: 1, target, ...more }
    jobs[name] = (await client.createCronJob({ job })).cronJob
  }
  const addIdle = (name, target, more, client) =>
    add(name, target, { schedule: distant, maxRuns: null, ...more }, client)
  const versioned = async (name) => {
    const { id, version } = await admin.cronJob({ id: jobs[name].id })
    return { id, expectedVersion: version }
  }
  const approve = async (asked) => admin.approveConfirmation({ id: (await asked).confirmation.id })
  const runNow = async (name) => approve(admin.runCronJobNow(await versioned(name)))
  const firesOf = async (name) => (await admin.fires({ filter: { cronJobId: jobs[name].id } })).nodes
  const untilFires = (name, ...statuses) =>
    eventually(async () => (await firesOf(name)).map(({ status }) => status), name).toEqual(statuses)
  const untilRequests = (path, count) => eventually(() => receiver.requests(path), path).toHaveLength(count)
  async function claim(name, person) {
    await untilFires(name, 'PENDING')
    const worker = { workerName: name, startFingerprint: 'first', commands: person === 'runner' }
    const [{ claimToken }] = (await people[person].client.claimFires(worker)).claims
    await people[person].client.heartbeatFire({ claimToken, progressed: true, note: 'Halfway' })
    return claimToken
  }

  async function addPrincipals() {
    const principals = {
      editor: { role: 'EDITOR' },
      viewer: { role: 'VIEWER' },
      revoked: { role: 'EDITOR' },
      assistant: { role: 'AGENT' },
      runner: { role: 'AGENT' },
      limited: { role: 'AGENT', maxLiveJobs: 1, maxFiresPerHour: 1, allowedTargets: ['WEBHOOK'] },
    }
    for (const [name, input] of Object.entries(principals)) {
      const { principal, token } = await admin.createPrincipal({ name, ...input })
      people[name] = { id: principal.id, token, client: createClient({ url, token }) }
    }
    await admin.revokePrincipal({ id: people.revoked.id })
  }

  async function addCatchUp() {
    await admin.setSchedulerSuspended({ suspended: true })
    await add('catch-up', webhook('/hang/catch-up'), { maxRuns: 3, policy: { missed: 'FIRE_ALL' } })
    await sleep(3100)
    await admin.setSchedulerSuspended({ suspended: false })
    await untilFires('catch-up', 'PENDING', 'PENDING', 'RUNNING')
  }

  async function addIdleJobs() {
    for (const [name, schedule] of Object.entries(CALENDAR)) {
      const [[kind, fields]] = Object.entries(schedule)
      const later = { [kind]: { ...fields, startAt: fromNow(DAY) } }
      await add(name, message(name), { schedule: later, maxRuns: 5, policy: { missed: 'FIRE_ALL' } })
    }
    await addIdle('due in the downtime', webhook('/ok/downtime'), {
      schedule: { once: { runAt: fromNow(15 * MINUTE) } },
    })
    await addIdle('paused', webhook('/ok/paused', { method: 'GET', payload: null }), {
      labels: ['eu', 'a, b'],
      expiresAt: fromNow(900 * DAY),
      policy: { overlap: 'REPLACE', missed: 'SKIP', jitterSeconds: 7, pauseAfterLosses: 3, pauseAfterSeconds: 60 },
    })
    await admin.setCronJobEnabled({ id: jobs.paused.id, enabled: false })
    await admin.duplicateCronJob({ id: jobs.paused.id })
    await addIdle('granted', message('granted'), { policy: { overlap: 'ALLOW' } }, people.editor.client)
    await admin.setGrant({ cronJobId: jobs.granted.id, agentId: people.limited.id, level: 'MANAGE' })
    await admin.setGrant({ cronJobId: jobs.paused.id, agentId: people.limited.id, level: 'READ' })
    await addIdle('cancelled', message('cancelled'))
    await approve(admin.cancelCronJob({ ...(await versioned('cancelled')), reason: 'Not needed' }))
  }

  async function addHistory() {
    await add('completed', webhook('/ok/completed', { method: 'PUT' }))
    await add('acted', action('call', '/ok/acted'))
    await add('succeeded run', await workflow('succeeded', action('call', '/ok/succeeded/middle')))
    await add('failed run', await workflow('failed', webhook('/gone/step')))
    await add('failed', webhook('/gone/failed'), { schedule: { once: { runAt: fromNow(5000) } } })
    await add('expired', message('expired'), { enabled: false, expiresAt: fromNow(5000) })
    const daily = { interval: { everySeconds: 86_400, startAt: fromNow(5000) } }
    const pauseAtOnce = { pauseAfterLosses: 1, pauseAfterSeconds: 0 }
    await add('auto-paused', webhook('/gone/auto-paused'), { schedule: daily, maxRuns: null, policy: pauseAtOnce })
    await add('spent quota', message('quota'), { schedule: daily, maxRuns: null }, people.limited.client)

    await add('reported', prompt())
    const partial = { status: 'PARTIAL', summary: 'Half', output: { rows: 3 } }
    await people.assistant.client.recordRunResult({ claimToken: await claim('reported', 'assistant'), ...partial })
    await add('stopped', prompt())
    const claimToken = await claim('stopped', 'assistant')
    await approve(admin.stopFire({ id: (await firesOf('stopped'))[0].id }))
    const late = people.assistant.client.recordRunResult({ claimToken, ...partial })
    await expect(late).rejects.toMatchObject({ code: 'CLAIM_LOST' })

    await untilFires('spent quota', 'FINISHED')
    const ended = { completed: 'COMPLETED', failed: 'FAILED', expired: 'EXPIRED', 'auto-paused': 'PAUSED' }
    for (const [name, status] of Object.entries(ended)) {
      await eventually(() => admin.cronJob({ id: jobs[name].id }), name).toMatchObject({ status })
    }
  }

  async function addOpenDeliveries() {
    await add('retrying', webhook('/busy/retrying'))
    await add('delivering', webhook('/hang/delivering'))
    await add('last try', webhook('/hang/last-try'), { policy: { maxAttempts: 1 } })
    await add('queue', webhook('/hang/queue'), { maxRuns: 2, policy: { overlap: 'QUEUE' } })
    await add('safe action', action('call', '/hang/safe-action'))
    await add('unsafe action', action('call-once', '/hang/unsafe-action'))
    await add('step under way', await workflow('under-way', webhook('/hang/step')))
    await add('action step', await workflow('acting', action('call', '/hang/action-step')))
    await add('step retrying', await workflow('retrying', webhook('/busy/step')))

    await addIdle('manual', webhook('/hang/manual'))
    await runNow('manual')
    await untilRequests('/hang/manual', 1)
    await admin.updateCronJob({ ...(await versioned('manual')), patch: { target: webhook('/ok/new-target') } })

    await addIdle('retried', await workflow('retried', webhook('/gone/retried')))
    const { fire } = await runNow('retried')
    await eventually(() => admin.workflowRun({ id: fire.workflowRunId })).toMatchObject({ status: 'FAILED' })
    await workflow('retried', webhook('/hang/retried'))
    await approve(admin.retryFire({ id: fire.id }))

    // With every place at the URL taken, a last try stays due and unclaimed.
    const member = { schedule: everySecond, maxRuns: 1, target: webhook('/hang/herd'), labels: ['herd'] }
    await admin.createCronJobs({ jobs: Array.from({ length: HERD }, (_, n) => ({ ...member, name: `herd ${n}` })) })
    await untilRequests('/hang/herd', HERD)
    await add('due', webhook('/hang/herd'), { policy: { maxAttempts: 1 } })
  }

  async function addAgentFires() {
    const policy = { silenceTimeoutSeconds: 7000, inactivityTimeoutSeconds: 7000, claimTimeoutSeconds: 7000 }
    await add('claimed prompt', prompt(), { policy })
    await add('claimed command', command(), { policy })
    const claims = {
      assistant: await claim('claimed prompt', 'assistant'),
      runner: await claim('claimed command', 'runner'),
    }
    await addIdle('command with tries', command(), { policy: { maxAttempts: 4 } })
    await add('unclaimed prompt', prompt(), { policy })
    await add('unclaimed command', command(), { policy })
    return claims
  }

  async function addRequests() {
    const create = { idempotencyKey: 'create', job: { name: 'keyed', schedule: distant, target: webhook('/ok/keyed') } }
    jobs.keyed = (await admin.createCronJob(create)).cronJob
    const rejected = await admin.cancelCronJob(await versioned('keyed'))
    await admin.rejectConfirmation({ id: rejected.confirmation.id })
    const ask = { ...(await versioned('granted')), idempotencyKey: 'ask' }
    return { create, ask, confirmation: (await people.limited.client.runCronJobNow(ask)).confirmation }
  }

  const firstCursor = await admin.eventCursor()
  const secrets = [await admin.webhookSigningSecret(), (await admin.rotateWebhookSigningSecret()).secret]
  // The first notification's push waits for a retry, and the later ones wait behind it.
  await admin.saveChannel({ name: 'json', url: `${receiver.url}/busy/channel/json` })
  await admin.saveChannel({ name: 'slack', url: `${receiver.url}/busy/channel/slack`, format: 'SLACK' })
  await addPrincipals()
  await addCatchUp()
  await addIdleJobs()
  await addHistory()
  await untilRequests('/busy/channel', 2)
  await addOpenDeliveries()
  const claims = await addAgentFires()
  const requests = await addRequests()

  await untilRequests('/hang', HERD + 10)
  await eventually(() => openWork(url, adminToken)).toEqual({
    due: 1,
    later: 4,
    delivering: HERD + 10,
    held: 3,
    unclaimed: 2,
    claimed: 2,
  })
  return { jobs, people, claims, secrets, firstCursor, ...requests }
}

/** How much is open in each state, by the server's own metrics. */
export async function openWork(url, token) {
  const metrics = await (await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${token}` } })).text()
  const depths = metrics.matchAll(/^cronfire_outbox_depth\{state="(\w+)"\} (\d+)/gm)
  return Object.fromEntries([...depths].map(([, state, count]) => [state, Number(count)]))
}
