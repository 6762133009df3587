import { Webhook } from 'standardwebhooks'
import { expect, test } from 'vitest'
import { untilTold } from '../../support/alerts.ts'
import { eventually, HOUR, MINUTE, until } from '../../support/api.ts'
import { startReceiver } from '../../support/receiver.ts'
import { codesOf, newAgent, notificationsOf, runNow, yearly } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'
import { scrape } from '../operations/support.ts'

const CHANNEL = 'id name origin format lastError'
const channelsOf = async (server) => (await server.query(`{ channels { ${CHANNEL} } }`)).channels
const save = async (server, input) => (await server.mutate('saveChannel', input, `channel { ${CHANNEL} }`)).channel
const toldIn = ({ body }) => body.data.notifications.map(({ id }) => id)

/** A server, and a way to make one loss happen on it. */
async function startLosing(name = 'job') {
  const server = await startServer()
  const agent = await newAgent(server)
  const job = await server.createJob({ name, target: agent.target, enabled: false })
  async function lose() {
    await runNow(server, job)
    await agent.release((await agent.claim())[0])
  }
  return { server, agent, lose }
}

test('the first notification is pushed at once and signed, and a burst as one digest a minute later', async () => {
  const { server, agent, lose } = await startLosing()
  const receiver = await startReceiver()
  const job = { name: 'job', schedule: yearly(server, HOUR), target: agent.target }
  await server.mutate('createCronJobs', { jobs: Array(25).fill(job) })
  await server.advance(HOUR)
  await until(async () => (await server.query('{ scheduler { openFires } }')).scheduler.openFires === 25)
  await agent.claim({ workerName: 'doomed', limit: 25 })
  await lose()
  await save(server, { name: 'ops', url: `${receiver.url}/hook` })
  await lose()
  const first = await until(() => receiver.requests[0])
  await agent.claim({ workerName: 'doomed', startFingerprint: 'second start' })
  const [, told, ...burst] = await notificationsOf(server)

  const { webhookSigningSecret } = await server.query('{ webhookSigningSecret }')
  expect(new Webhook(webhookSigningSecret).verify(first.raw, first.headers)).toMatchObject({
    type: 'cron.notifications',
    data: {
      count: 1,
      notifications: [
        { id: told.id, kind: 'LOSS', cronJobId: told.cronJob.id, fireId: told.fire.id, summary: told.summary },
      ],
    },
  })
  expect(receiver.requests).toHaveLength(1)

  await server.advance(MINUTE)
  const digest = await until(() => receiver.requests[1])
  expect(digest.body.data.count).toBe(25)
  expect(toldIn(digest)).toEqual(burst.slice(0, 20).map(({ id }) => id))
  expect(digest.headers['webhook-id']).not.toBe(first.headers['webhook-id'])
})

test('Slack gets text in which a job’s name stays text, and a dead channel holds up no other', async () => {
  const { server, lose } = await startLosing('<!channel> R&D')
  const [dead, slack] = [await startReceiver(() => {}), await startReceiver()]
  await save(server, { name: 'dead', url: dead.url })
  await save(server, { name: 'slack', url: slack.url, format: 'SLACK' })
  await lose()
  const { body, headers } = await until(() => slack.requests[0])
  expect(headers['content-type']).toMatch(/^application\/json/)
  expect(body.text).toMatch(/^&lt;!channel&gt; R&amp;D: the manual fire/)
})

test('after a gateway’s timeout, people are sent a message again, and a program is not', async () => {
  const { server, lose } = await startLosing()
  const timingOutOnce = async () => {
    const statuses = [504]
    return startReceiver((_, response) => response.writeHead(statuses.shift() ?? 200).end())
  }
  const [json, slack] = [await timingOutOnce(), await timingOutOnce()]
  await save(server, { name: 'json', url: json.url })
  await save(server, { name: 'slack', url: slack.url, format: 'SLACK' })
  await lose()
  await untilTold(server)
  expect([json.requests.length, slack.requests.length]).toEqual([1, 2])
  expect(slack.requests[1].body).toEqual(slack.requests[0].body)
})

test('a channel that was down gets its push again under the same id, and then one digest of the rest', async () => {
  const { server, lose } = await startLosing()
  const accepted = []
  let up = false
  const receiver = await startReceiver((request, response) => {
    if (up) accepted.push(request)
    response.writeHead(up ? 200 : 503).end()
  })
  await save(server, { name: 'ops', url: receiver.url })
  for (let minute = 0; minute < 4; minute++) {
    const tries = receiver.requests.length
    await lose()
    await server.advance(MINUTE)
    await until(() => receiver.requests.length > tries)
    await eventually(async () =>
      expect(await channelsOf(server)).toMatchObject([{ lastError: expect.stringContaining('503') }]),
    )
  }
  up = true
  await until(async () => {
    await server.advance(MINUTE)
    return accepted.flatMap(toldIn).length >= 4
  })
  const [first, ...rest] = (await notificationsOf(server)).map(({ id }) => id)
  expect(accepted.map(toldIn)).toEqual([[first], rest])
  expect(accepted[0].headers['webhook-id']).toBe(receiver.requests[0].headers['webhook-id'])
  await eventually(async () => expect(await channelsOf(server)).toMatchObject([{ lastError: null }]))
})

test('a channel is corrected by its name, and once deleted is told nothing more', async () => {
  const { server, lose } = await startLosing()
  const wrong = await startReceiver((_, response) => response.writeHead(503).end())
  const [right, witness] = [await startReceiver(), await startReceiver()]
  const { id } = await save(server, { name: 'ops', url: wrong.url })
  await lose()
  await until(async () => (await channelsOf(server))[0].lastError)
  expect(await save(server, { name: 'ops', url: `${right.url}/secret` })).toMatchObject({ id, origin: right.url })
  await until(() => right.requests[0])

  await save(server, { name: 'witness', url: witness.url })
  await server.mutate('deleteChannel', { id })
  await server.advance(MINUTE)
  await lose()
  await until(() => witness.requests[0])
  expect(right.requests).toHaveLength(1)
  expect(await channelsOf(server)).toMatchObject([{ name: 'witness' }])
  expect(codesOf(await server.attempt('deleteChannel', { id }))).toEqual(['NOT_FOUND'])
})

test('a channel’s URL is checked as a webhook’s is', async () => {
  const server = await startServer({ webhookAllow: [] })
  const receiver = await startReceiver()
  for (const [url, cause] of [
    ['hooks/123', /http/],
    [receiver.url, /CRONFIRE_WEBHOOK_ALLOW/],
  ]) {
    expect((await server.attempt('saveChannel', { name: 'ops', url })).userErrors).toEqual([
      { code: 'INVALID_INPUT', field: ['input', 'url'], message: expect.stringMatching(cause) },
    ])
  }
  expect(await channelsOf(server)).toEqual([])
})

test('a digest has a line for each job, losses first, so that a noisy job hides no other', async () => {
  const { server, agent, lose } = await startLosing('payroll')
  const [slack, json] = [await startReceiver(), await startReceiver()]
  await save(server, { name: 'slack', url: slack.url, format: 'SLACK', kinds: ['LOSS', 'SKIP'] })
  await save(server, { name: 'json', url: json.url })
  const noisy = await server.createJob({ name: 'noisy', target: agent.target, enabled: false })
  for (let skips = 0; skips < 26; skips++) {
    await runNow(server, noisy)
    await agent.report((await agent.claim())[0], 'SKIPPED')
    await until(() => slack.requests[0] && json.requests[0])
  }
  await lose()
  await server.advance(MINUTE)
  expect((await until(() => slack.requests[1])).body.text.split('\n')).toEqual([
    expect.stringMatching(/^payroll: /),
    expect.stringMatching(/^noisy: .*\(and 24 more like it\) http\S+$/),
  ])
  const { data } = (await until(() => json.requests[1])).body
  expect(data.count).toBe(26)
  expect(data.notifications.map(({ kind }) => kind)).toEqual(['LOSS', ...Array(19).fill('SKIP')])
})

test('a waiting push follows a change of format', async () => {
  const { server, lose } = await startLosing()
  const [down, slack] = [await startReceiver((_, response) => response.writeHead(503).end()), await startReceiver()]
  await save(server, { name: 'ops', url: down.url })
  await lose()
  await until(async () => (await channelsOf(server))[0].lastError)
  await save(server, { name: 'ops', url: slack.url, format: 'SLACK' })
  expect((await until(() => slack.requests[0])).body).toMatchObject({ text: expect.stringMatching(/^job: /) })
})

test('a broken channel stays broken when saved, until a push arrives', async () => {
  const { server, lose } = await startLosing()
  const [gone, right] = [await startReceiver((_, response) => response.writeHead(404).end()), await startReceiver()]
  const broken = async () => (await server.query('{ scheduler { brokenChannels } }')).scheduler.brokenChannels
  await save(server, { name: 'ops', url: gone.url })
  await lose()
  await until(broken)
  expect(await save(server, { name: 'ops', url: gone.url })).toMatchObject({
    lastError: expect.stringContaining('404'),
  })
  await until(async () => gone.requests.length === 2 && (await server.sql('SELECT FROM "Task"')).length === 0)
  expect((await scrape(server)).cronfire_channels_broken).toBe(1)

  await save(server, { name: 'ops', url: right.url })
  await until(async () => (await broken()) === 0)
  expect(right.requests[0].body.data).toEqual({ count: 0, notifications: [] })
})
