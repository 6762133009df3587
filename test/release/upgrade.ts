// What must hold when today's server takes over from a released one that was killed. The tests of one takeover are
// its steps, and run in order. They use processes, the API and the command line; SQL only moves the clock.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Webhook } from 'standardwebhooks'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { openBackend } from '../../src/db/open-database.ts'
import { shiftClock } from '../support/clock.ts'
import { scratchDirectory } from '../support/database.ts'
import { CALENDAR, DAY, fill, HERD, MINUTE } from './fill.ts'
import { FEEDS, readEvents, readEverything, readIdsAfter, readPageCursors } from './read-api.ts'
import { startReceiver } from './receiver.ts'
import { adminTokenOf, createClient, emptyDatabase, released, startAgent, today } from './versions.ts'

const clientsOf = (url, tokens) =>
  Object.fromEntries(Object.entries(tokens).map(([name, token]) => [name, createClient({ url, token })]))

/** Fills a released server, notes all that it shows and has sent, backs it up and kills it. */
async function runRelease(database, receiver) {
  const { url, stop } = await released.serve(database)
  const tokens = { admin: adminTokenOf(database) }
  const filled = await fill(url, tokens.admin, receiver)
  for (const [name, { token }] of Object.entries(filled.people)) tokens[name] = token
  const clients = clientsOf(url, tokens)
  const feeds = FEEDS.map(async (feed) => [
    feed,
    await readEvents(clients.admin, feed, filled.firstCursor, { quietMs: 1000 }),
  ])
  const notes = {
    events: Object.fromEntries(await Promise.all(feeds)),
    lastCursor: await clients.admin.eventCursor(),
    pageCursors: await readPageCursors(clients.admin),
    shown: await readEverything(clients),
    backup: join(scratchDirectory(), 'backup.gz'),
  }
  await released.run(['backup', notes.backup], database)
  await stop('SIGKILL')
  return { ...filled, ...notes, tokens, database, sent: receiver.requests() }
}

type Before = Awaited<ReturnType<typeof runRelease>>
type Receiver = Awaited<ReturnType<typeof startReceiver>>

/** Blanks the few stored values that may rightly differ. */
function steady(shown, { jobs, people }) {
  const acting = ['safe action', 'unsafe action', 'action step'].map((name) => jobs[name].id)
  return JSON.parse(JSON.stringify(shown), (key, row) => {
    // People may use every new kind of target.
    if (key === 'allowedTargets') return row.filter((kind) => kind !== 'PING')
    // Agents and commands that held the old default, and never had more than one try, now say so.
    if (/^(reported|stopped|(un)?claimed (prompt|command))$/.test(row?.name) && row.policy)
      return { ...row, policy: { ...row.policy, maxAttempts: null } }
    // The zone's rules have changed since the release.
    if (row?.name === 'vancouver' && row.policy) return { ...row, nextFireAt: null, nextOccurrences: null }
    // A job that ended on a failed workflow run did not count as failing then.
    if (row?.name === 'failed run' && row.policy) return { ...row, failing: null }
    // This agent's own reading, and the pulse of an action that runs.
    if (row?.id === people.limited.id) return { ...row, lastSeenAt: null }
    if (row?.heartbeatAt && acting.includes(row.cronJob.id)) return { ...row, heartbeatAt: null }
    return row
  })
}

export function describeUpgrade(kind, otherKind) {
  let receiver: Receiver
  let before: Before
  beforeAll(async () => {
    receiver = await startReceiver()
    before = await runRelease(await emptyDatabase(kind), receiver)
  })
  afterAll(() => receiver.close())

  describe(`the released ${kind} database`, () => {
    describeTakeover(async () => ({ before, receiver, database: before.database, suspended: false }))
  })
  describe(`its backup, restored to ${otherKind}`, () => {
    describeTakeover(async () => {
      const database = await emptyDatabase(otherKind)
      await today.run(['restore', before.backup], database)
      return { before, receiver, database, suspended: true }
    })
  })
}

function describeTakeover(prepare) {
  let before: Before
  let receiver: Receiver
  let database: Record<string, string>
  let suspended: boolean
  let server: Awaited<ReturnType<typeof today.serve>>
  let clients: ReturnType<typeof clientsOf>
  let admin: ReturnType<typeof createClient>

  async function start(settings = {}) {
    server = await today.serve({ ...database, ...settings })
    clients = clientsOf(server.url, before.tokens)
    admin = clients.admin
  }
  async function restartLater(ms) {
    await server.stop()
    const { pool, close } = await openBackend(database.CRONFIRE_DATABASE_URL || database.CRONFIRE_DATA_DIR)
    await shiftClock({ query: async (text) => (await pool.query(text)).rows }, ms).finally(close)
    await start()
  }
  const signedIn = (name) => ({ CRONFIRE_URL: server.url, CRONFIRE_TOKEN: before.tokens[name] })
  const cli = (args, code) => released.run(args, signedIn('admin'), code)
  /** Oldest first. */
  const firesOf = async (name) => (await admin.fires({ filter: { cronJobId: before.jobs[name].id } })).nodes.reverse()
  const resultsOf = async (name) => (await firesOf(name)).map(({ result }) => result)
  const openBefore = () => before.shown.admin.fires.filter(({ status }) => ['PENDING', 'RUNNING'].includes(status))
  const openRunsBefore = () => before.shown.admin.workflowRuns.filter(({ status }) => status === 'RUNNING')

  beforeAll(async () => {
    ;({ before, receiver, database, suspended } = await prepare())
    receiver.recover()
    // A node that only serves leaves the open work as it is.
    await start({ CRONFIRE_ROLE: 'api' })
  })
  afterAll(() => server?.stop('SIGKILL'))

  test('shows all that it showed before', async () => {
    expect(steady(await readEverything(clients), before)).toEqual(steady(before.shown, before))
    expect(await admin.scheduler()).toMatchObject({ suspended })
    await expect(clients.revoked.viewer()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' })
  })

  test('resumes page cursors', async () => {
    for (const [list, cursor] of Object.entries(before.pageCursors)) {
      const rest = before.shown.admin[list].slice(1, 101).map(({ id }) => id)
      expect(rest, list).not.toEqual([])
      expect(await readIdsAfter(admin, list, cursor), list).toEqual(rest)
    }
  })

  test.for(FEEDS)('resumes %s from a cursor of its own', async (feed) => {
    const [{ cursor }, ...rest] = before.events[feed]
    const events = await readEvents(admin, feed, cursor, { isEnough: ({ length }) => length === rest.length })
    const withoutCursor = (event) => ({ ...event, cursor: null })
    expect(rest).not.toEqual([])
    expect(events.map(withoutCursor)).toEqual(rest.map(withoutCursor))
  })

  test('remembers idempotency keys, dedupe keys and the quota of jobs', async () => {
    expect((await admin.createCronJob(before.create)).cronJob.id).toBe(before.jobs.keyed.id)
    expect((await clients.limited.runCronJobNow(before.ask)).confirmation.id).toBe(before.confirmation.id)
    const { job } = before.create
    await expect(admin.createCronJob({ job: { ...job, dedupeKey: 'paused' } })).rejects.toMatchObject({
      code: 'DUPLICATE_KEY',
    })
    await expect(clients.limited.createCronJob({ job })).rejects.toMatchObject({ code: 'QUOTA_EXCEEDED' })
  })

  describe('twenty minutes later', () => {
    beforeAll(async () => {
      await restartLater(20 * MINUTE)
      if (suspended) await cli(['scheduler', 'resume'])
    })

    test('takes heartbeats and results under released claim tokens', async () => {
      for (const [agent, name] of Object.entries({ assistant: 'claimed prompt', runner: 'claimed command' })) {
        const claimToken = before.claims[agent]
        expect(await clients[agent].heartbeatFire({ claimToken, progressed: true })).toMatchObject({ stop: false })
        await clients[agent].recordRunResult({ claimToken, status: 'SUCCESS', output: name })
        expect(await resultsOf(name)).toMatchObject([{ status: 'SUCCESS', source: 'AGENT', output: name }])
      }
    })

    test('gives one try to the agents and commands that held the old default, and leaves all other policies', async () => {
      const triesOf = async (name) => (await clients.admin.cronJob({ id: before.jobs[name].id })).policy.maxAttempts
      const names = ['claimed prompt', 'unclaimed command', 'command with tries', 'catch-up']
      expect(await Promise.all(names.map(triesOf))).toEqual([1, 1, 4, 15])
    })

    test('hands unclaimed fires to the released agent runtime and runner', async ({ onTestFinished }) => {
      const agent = startAgent({
        url: server.url,
        token: before.tokens.assistant,
        waitSeconds: 1,
        handler: ({ message, payload }) => ({ status: 'SUCCESS', output: { message, payload } }),
      })
      const runner = released.start(['runner'], signedIn('runner'))
      onTestFinished(() => Promise.all([agent.stop(), runner.stop('SIGKILL')]))
      await expect
        .poll(() => resultsOf('unclaimed prompt'))
        .toMatchObject([{ output: { message: 'Sum up', payload: { week: 1 } } }])
      await expect
        .poll(() => resultsOf('unclaimed command'))
        .toMatchObject([{ output: { stdout: 'write-only input\n' } }])
    })

    test('ends every open fire, and tells a subscriber who resumes', async () => {
      const interrupted = [before.jobs['last try'].id, before.jobs['unsafe action'].id]
      const expected = openBefore().map(({ id, cronJob }) => [
        id,
        interrupted.includes(cronJob.id) ? 'UNKNOWN' : 'SUCCESS',
      ])
      const isOwed = ({ fire, to }) => to === 'FINISHED' && expected.some(([id]) => id === fire.id)
      const isEnough = (events) => events.filter(isOwed).length === expected.length
      const events = await readEvents(admin, 'fireStatusChanged', before.lastCursor, { isEnough })
      const ended = events.filter(isOwed).map(({ fire, resultStatus }) => [fire.id, resultStatus])
      expect(expected.length).toBeGreaterThan(HERD)
      expect(ended.sort()).toEqual(expected.sort())
      expect(await firesOf('retrying')).toMatchObject([{ delivery: { attempts: 2 } }])
      await expect.poll(() => resultsOf('due in the downtime')).toMatchObject([{ status: 'SUCCESS' }])
    })

    test('finishes workflow runs with the outputs of their earlier steps', async () => {
      expect(openRunsBefore()).toHaveLength(4)
      for (const { id, steps, input } of openRunsBefore()) {
        await expect.poll(() => admin.workflowRun({ id })).toMatchObject({ status: 'SUCCEEDED' })
        const [first, note, middle] = (await admin.workflowRun({ id })).steps.map(({ result }) => result.output)
        expect([first, note]).toEqual(steps.slice(0, 2).map(({ result }) => result.output))
        const requests = receiver.requests(`/ok/${input.for}/`).map(({ body }) => JSON.parse(body).data)
        const outputs = { first: { output: first }, note: { output: note }, middle: { output: middle } }
        expect(requests).toMatchObject([{ step: 'last', input, steps: outputs }])
      }
      expect((await admin.messages({ conversationId: 'ops' })).nodes).toHaveLength(before.shown.admin.messages.length)
    })

    test('repeats each unanswered request once, as it was, and no other', async () => {
      const essence = ({ id, method, path, headers, body }) => ({ id, method, path, key: headers['x-api-key'], body })
      const sorted = (requests) => requests.map(essence).sort((a, b) => a.id.localeCompare(b.id))
      const owed = before.sent.filter(({ path }) => /^\/(hang|busy)\/(?!last-try|unsafe-action)/.test(path))
      const repeats = () => receiver.requests().filter(({ id }) => before.sent.some((sent) => sent.id === id))
      await expect.poll(() => sorted(repeats())).toEqual(sorted(owed))

      for (const { id, headers, body } of repeats().filter(({ path }) => !path.includes('action'))) {
        const signatures = before.secrets.map((secret) =>
          new Webhook(secret).sign(id, new Date(headers['webhook-timestamp'] * 1000), body),
        )
        expect(headers['webhook-signature'].split(' ').sort()).toEqual(signatures.sort())
      }
    })

    test('sends held fires in their order, and the due one', async () => {
      for (const name of ['queue', 'catch-up']) {
        const ids = (await firesOf(name)).map(({ id }) => id)
        expect(receiver.requests(`/hang/${name}`).map(({ id }) => id)).toEqual(ids)
        expect(await admin.cronJob({ id: before.jobs[name].id })).toMatchObject({ status: 'COMPLETED' })
      }
      const [due] = await firesOf('due')
      expect(receiver.requests().filter(({ id }) => id === due.id)).toHaveLength(1)
    })

    test("counts the released fires towards an agent's hourly quota", async () => {
      const { id, version } = await admin.cronJob({ id: before.jobs['spent quota'].id })
      const patch = { schedule: { interval: { everySeconds: 2 } } }
      const { cronJob } = await clients.limited.updateCronJob({ id, expectedVersion: version, patch })
      await expect.poll(async () => (await resultsOf('spent quota'))[1]).toMatchObject({ reason: 'QUOTA' })
      await admin.setCronJobEnabled({ id: cronJob.id, enabled: false })
    })

    test('knows which starts of intervals were given', async () => {
      const query = 'query ($id: ID!) { cronJob(id: $id) { schedule { ... on IntervalSchedule { startAtGiven } } } }'
      const given = async (name) =>
        (await admin.request(query, { id: before.jobs[name].id })).cronJob.schedule.startAtGiven
      expect([await given('auto-paused'), await given('due')]).toEqual([true, false])
    })

    test('carries out a confirmation that was pending', async () => {
      await cli(['approve', before.confirmation.id])
      expect(await resultsOf('granted')).toMatchObject([{ status: 'SUCCESS' }])
    })

    test('serves the released command line', async () => {
      const json = async (...args) => JSON.parse(await cli([...args, '--json']))
      await cli(['add', 'new', '--cron', '0 9 1 1 *', '--tz', 'Asia/Tokyo', '--webhook', `${receiver.url}/ok/new`])
      await cli(['edit', 'new', '--cron', '0 8 1 1 *'])
      await cli(['run', 'new', '--yes', '--wait'])
      expect(receiver.requests('/ok/new')).toHaveLength(1)
      await cli(['pause', 'new'])
      expect(await json('show', 'new')).toMatchObject({
        status: 'PAUSED',
        schedule: { expression: '0 8 1 1 *', timezone: 'Asia/Tokyo' },
      })
      expect(await cli(['list', '--label', 'eu'])).toContain('paused')
      expect(await cli(['runs', 'failed'])).toContain('TARGET_ERROR')
      expect(await cli(['why', 'failed'])).toContain('404')
      expect(await cli(['status'], 1)).toContain('auto-paused')
      expect(await cli(['export'])).toContain('0/15 * * * ? *')
      const file = join(scratchDirectory(), 'jobs.json')
      const job = {
        key: 'applied',
        schedule: { cron: '0 0 1 1 *' },
        target: { message: { conversationId: 'new', text: 'Hello' } },
      }
      writeFileSync(file, JSON.stringify({ name: 'file', jobs: [job] }))
      await cli(['apply', file])
      expect(await admin.cronJobByKey({ dedupeKey: 'applied' })).toMatchObject({ schedule: { timezone: 'UTC' } })
    })
  })

  describe('two weeks later', () => {
    let vancouver: string[]
    beforeAll(async () => {
      const { schedule } = await admin.cronJob({ id: before.jobs.vancouver.id })
      const cron = { ...CALENDAR.vancouver.cron, startAt: schedule.startAt }
      vancouver = (await admin.previewSchedule({ schedule: { cron } })).occurrences
      await restartLater(14 * DAY)
    })

    test.for(Object.keys(CALENDAR))('has fired the %s job at its times', async (name) => {
      const promised = before.shown.admin.cronJobs.find((job) => job.name === name).nextOccurrences
      const times = name === 'vancouver' ? vancouver : promised
      expect(times).toHaveLength(5)
      await expect
        .poll(() => firesOf(name))
        .toMatchObject(times.map((scheduledFor) => ({ scheduledFor, result: { status: 'SUCCESS' } })))
    })

    test('has pushed the notifications that were waiting', async () => {
      const { notifications } = before.shown.admin
      const bodies = (channel) => receiver.requests(`/busy/channel/${channel}`).map(({ body }) => JSON.parse(body))
      const pushed = () => bodies('json').flatMap(({ data }) => data.notifications.map(({ id }) => id))
      await expect.poll(pushed).toEqual(expect.arrayContaining(notifications.map(({ id }) => id)))
      expect(pushed()).toEqual([...new Set(pushed())])
      await expect
        .poll(() =>
          bodies('slack')
            .map(({ text }) => text)
            .join('\n'),
        )
        .toContain(notifications[0].summary)
    })
  })
}
