import { Webhook } from 'standardwebhooks'
import { expect, test } from 'vitest'
import { DAY, eventually, FIRE, HOUR, MINUTE, until } from '../../support/api.ts'
import {
  codesOf,
  createJobs,
  expectFires,
  expectJob,
  jobInput,
  replaceJob,
  runNow,
  startCleanServer,
  startSilentReceiver,
  versionOf,
  webhook,
} from '../../support/jobs.ts'
import { startReceiver } from '../../support/receiver.ts'

const secretOf = async (api) => (await api.query('{ webhookSigningSecret }')).webhookSigningSecret

function isSignedWith(secret, { raw, headers }) {
  try {
    return Boolean(new Webhook(secret).verify(raw, headers))
  } catch {
    return false
  }
}

/** The request that running the job by hand makes. */
async function requestOf(server, receiver, job) {
  const { id } = await runNow(server, job)
  return until(() => receiver.requests.find(({ headers }) => headers['webhook-id'] === id))
}

test('a webhook is signed and carries its fire, and the delivery is pending until the reply', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const payload = JSON.parse('{"text":"Grüße 🔥 \\"\\\\","list":[1.5,null,false,1e30],"empty":{},"__proto__":{"a":1}}')
  const headers = [{ name: 'X-Key', value: 'header-secret' }]
  const job = await server.createJob({ target: webhook(`${receiver.url}/in?token=url-secret`, { payload, headers }) })
  await server.advanceTo(job.nextFireAt)
  const request = await receiver.request(0)
  const [fire] = await expectFires(server, job, ['RUNNING'])
  expect(fire).toMatchObject({ delivery: { status: 'PENDING', attempts: 1 }, result: null, finishedAt: null })
  expect(request).toMatchObject({
    method: 'POST',
    path: '/in?token=url-secret',
    headers: { 'webhook-id': fire.id, 'x-key': 'header-secret', 'content-type': 'application/json' },
  })
  expect(request.body).toEqual({
    type: 'cron.fire',
    timestamp: expect.stringMatching(/^\d{4}-.*Z$/),
    data: { fireId: fire.id, cronJobId: job.id, scheduledFor: job.nextFireAt, manual: false, payload },
  })
  expect(isSignedWith(await secretOf(server), request)).toBe(true)

  request.response.end('{"rows":"reply-secret"}')
  expect(await expectFires(server, job, ['SUCCESS'])).toMatchObject([
    {
      delivery: { status: 'DELIVERED', lastError: null },
      result: { source: 'SYSTEM', output: { rows: 'reply-secret' } },
    },
  ])
  const everything = `target { description ... on WebhookTarget { url origin headerNames payload } } recentFires { ${FIRE} }`
  const seen = await server.job(job.id, everything)
  expect(seen.target).toMatchObject({ headerNames: ['X-Key'], payload })
  expect(JSON.stringify(seen)).not.toContain('header-secret')
  const viewer = await server.principal('VIEWER')
  expect(JSON.stringify([await viewer.job(job.id, everything), server.logs])).not.toMatch(/-secret|Grüße/)
})

test('after a rotation the old secret signs too for 24 hours, and only an admin reads or rotates it', async () => {
  const server = await startCleanServer()
  const receiver = await startReceiver()
  const job = await server.createJob({ enabled: false, target: webhook(receiver.url) })
  const rotate = async (api) =>
    (await api.query('mutation { rotateWebhookSigningSecret { secret userErrors { code } } }'))
      .rotateWebhookSigningSecret
  const old = await secretOf(server)
  const editor = await server.principal('EDITOR')
  expect((await editor.raw('{ webhookSigningSecret }')).errors).toMatchObject([{ extensions: { code: 'FORBIDDEN' } }])
  expect(await rotate(editor)).toEqual({ secret: null, userErrors: [{ code: 'FORBIDDEN' }] })

  const { secret } = await rotate(server)
  expect(secret).not.toBe(old)
  const signers = async () => {
    const request = await requestOf(server, receiver, job)
    return [old, secret].filter((candidate) => isSignedWith(candidate, request))
  }
  await eventually(async () => expect(await signers()).toEqual([old, secret]))
  await server.advance(DAY - 5 * MINUTE)
  await server.restart()
  expect(await secretOf(server)).toBe(secret)
  expect(await signers()).toEqual([old, secret])
  await server.advance(10 * MINUTE)
  expect(await signers()).toEqual([secret])
})

test('stored headers follow an update within their origin, and never to another', async () => {
  const server = await startCleanServer()
  const [home, away] = [await startReceiver(), await startReceiver()]
  const headers = [{ name: 'X-Key', value: 'secret' }]
  let job = await server.createJob({ target: webhook(home.url, { headers }) })
  job = await replaceJob(server, job, { target: webhook(`${home.url}/moved`) })
  expect(await requestOf(server, home, job)).toMatchObject({ path: '/moved', headers: { 'x-key': 'secret' } })
  const nameOnly = [{ name: 'x-key' }]
  job = await replaceJob(server, job, {
    target: webhook(home.url, { headers: [...nameOnly, { name: 'X-More', value: '1' }] }),
  })
  expect((await requestOf(server, home, job)).headers).toMatchObject({ 'x-key': 'secret', 'x-more': '1' })

  for (const more of [{}, { headers: nameOnly }]) {
    const { userErrors } = await server.attempt('updateCronJob', {
      ...versionOf(job),
      patch: { target: webhook(away.url, more) },
    })
    expect(userErrors).toMatchObject([{ code: 'INVALID_INPUT', field: expect.arrayContaining(['headers']) }])
  }
  job = await replaceJob(server, job, { target: webhook(away.url, { headers: [] }) })
  expect((await requestOf(server, away, job)).headers).not.toHaveProperty('x-key')
})

test('a loopback address is refused unless allowed, at creation and again at delivery', async () => {
  const server = await startCleanServer()
  const receiver = await startReceiver()
  const urls = [receiver.url, receiver.url.replace('127.0.0.1', 'localhost')]
  const jobs = await createJobs(
    server,
    urls.map((url) => ({ target: webhook(url) })),
  )
  await server.restart({ webhookAllow: [] })
  const namesSetting = expect.stringContaining('CRONFIRE_WEBHOOK_ALLOW')
  for (const url of urls) {
    expect((await server.attempt('createCronJob', { job: jobInput({ target: webhook(url) }) })).userErrors).toEqual([
      { code: 'INVALID_INPUT', field: ['input', 'job', 'target', 'webhook', 'url'], message: namesSetting },
    ])
    const update = await server.attempt('updateCronJob', { ...versionOf(jobs[0]), patch: { target: webhook(url) } })
    expect(codesOf(update)).toEqual(['INVALID_INPUT'])
  }

  await server.advance(HOUR)
  for (const job of jobs) {
    expect(await expectFires(server, job, ['SKIPPED TARGET_UNAVAILABLE'])).toMatchObject([
      { delivery: { status: 'SKIPPED' }, result: { summary: namesSetting } },
    ])
    await expectJob(server, job, {
      runCount: 0,
      consecutiveSkips: 1,
      consecutiveFailures: 0,
      firstLossAt: expect.any(String),
    })
  }
  expect(receiver.requests).toEqual([])
})
