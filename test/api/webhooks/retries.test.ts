import { isDeepStrictEqual } from 'node:util'
import { expect, test } from 'vitest'
import { DAY, FIRE, HOUR, MINUTE, SECOND, until } from '../../support/api.ts'
import {
  createJobs,
  expectFires,
  expectJob,
  hourly,
  onceAt,
  plus,
  replaceJob,
  startCleanServer,
  startSilentReceiver,
  startStatusReceiver,
  webhook,
} from '../../support/jobs.ts'
import { startReceiver } from '../../support/receiver.ts'

const WITH_NEXT_TRY = `${FIRE} delivery { nextAttemptAt }`

/** The job's first fire, once it waits for another try after at least `attempts`. */
const waitingFire = (server, job, attempts = 1) =>
  until(async () => {
    // Twice, as one reply may straddle the end of a try.
    const [[fire], [again]] = [await server.fires(job.id, WITH_NEXT_TRY), await server.fires(job.id, WITH_NEXT_TRY)]
    return fire?.delivery.nextAttemptAt && fire.delivery.attempts >= attempts && isDeepStrictEqual(fire, again) && fire
  })

const askingFor = (retryAfter) => (_request, response) =>
  void response.writeHead(429, { 'retry-after': retryAfter }).end()

test("a reply's status decides between success, another try, failure and timeout", async () => {
  const server = await startCleanServer()
  const receiver = await startStatusReceiver()
  const resetting = await startReceiver((_request, response) => void response.destroy())
  const silent = await startSilentReceiver()
  const landing = await startReceiver()
  const redirecting = await startReceiver(
    (_request, response) => void response.writeHead(307, { location: landing.url }).end(),
  )
  const answering = (statuses, ...expected) =>
    statuses.map((status) => [webhook(`${receiver.url}/${status}`), ...expected])
  const cases = [
    ...answering([200, 202, 204], 'SUCCESS', 'DELIVERED', 1),
    ...answering([400, 401, 404, 410], 'FAILED TARGET_ERROR', 'FAILED', 1),
    ...answering([408, 429, 500, 503], 'FAILED TARGET_ERROR', 'FAILED', 2),
    ...answering([504], 'TIMEOUT TIMEOUT', 'FAILED', 1),
    [webhook(resetting.url), 'FAILED TARGET_ERROR', 'FAILED', 2],
    [webhook(redirecting.url), 'FAILED TARGET_ERROR', 'FAILED', 1],
    [webhook(silent.url, { timeoutSeconds: 2 }), 'TIMEOUT TIMEOUT', 'FAILED', 1],
  ]
  const jobs = await createJobs(
    server,
    cases.map(([target]) => ({ target, policy: { maxAttempts: 2 } })),
  )
  const atMostOnce = await server.createJob({ target: webhook(`${receiver.url}/503`), policy: { maxAttempts: 1 } })
  await server.advanceTo(atMostOnce.nextFireAt)

  for (const [index, [, outcome, status, attempts]] of cases.entries()) {
    const [fire] = await expectFires(server, jobs[index], [outcome])
    expect(fire).toMatchObject({ delivery: { status, attempts }, result: { source: 'SYSTEM' } })
    const sent = [receiver, resetting, silent, redirecting].flatMap(({ requests }) => requests)
    expect(sent.filter(({ headers }) => headers['webhook-id'] === fire.id)).toHaveLength(attempts)
    await expectJob(server, jobs[index], { consecutiveFailures: outcome === 'SUCCESS' ? 0 : 1 })
  }
  expect(await expectFires(server, atMostOnce, ['FAILED TARGET_ERROR'])).toMatchObject([{ delivery: { attempts: 1 } }])
  expect(landing.requests).toEqual([])
})

test('tries back off from a second to five minutes, with one id and one body, and end after fifteen', async () => {
  const server = await startCleanServer()
  const sentAt = []
  const receiver = await startReceiver((_request, response) => {
    sentAt.push(+server.now())
    response.writeHead(503).end()
  })
  const job = await server.createJob({ schedule: onceAt(server.inMs(HOUR)), target: webhook(receiver.url) })
  await server.advanceTo(job.nextFireAt)
  for (let attempts = 0; attempts < 14; ) {
    const { delivery, status } = await waitingFire(server, job, attempts + 1)
    const seenAt = +server.now()
    attempts = delivery.attempts
    expect({ status, delivery }).toMatchObject({
      status: 'RUNNING',
      delivery: { status: 'PENDING', lastError: expect.stringContaining('503') },
    })
    const least = Math.min(2 ** (attempts - 1) * SECOND, 5 * MINUTE)
    const nextAt = Date.parse(delivery.nextAttemptAt)
    expect(nextAt - least).toBeGreaterThanOrEqual(sentAt[attempts - 1])
    expect(nextAt - least - Math.min(least / 2, 30 * SECOND)).toBeLessThanOrEqual(seenAt)
    await server.advanceTo(delivery.nextAttemptAt)
  }
  const [fire] = await expectFires(server, job, ['FAILED TARGET_ERROR'])
  expect(receiver.requests.map(({ headers, raw }) => [headers['webhook-id'], raw])).toEqual(
    Array(15).fill([fire.id, receiver.requests[0].raw]),
  )
  await expectJob(server, job, { status: 'FAILED', consecutiveFailures: 1 })
})

test('Retry-After is honoured up to five minutes, and a waiting try outlasts a restart', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const job = await server.createJob({ target: webhook(receiver.url) })
  await server.advanceTo(job.nextFireAt)
  for (const [index, [asked, granted]] of [
    [2 * MINUTE, 2 * MINUTE],
    [DAY, 5 * MINUTE],
  ].entries()) {
    const request = await receiver.request(index)
    const answeredAt = server.now()
    askingFor(String(asked / SECOND))(request, request.response)
    const { nextAttemptAt } = (await waitingFire(server, job, index + 1)).delivery
    expect(nextAttemptAt >= plus(answeredAt, granted) && nextAttemptAt <= server.inMs(granted + SECOND)).toBe(true)
    if (index === 1) await server.restart()
    expect(receiver.requests).toHaveLength(index + 1)
    await server.advanceTo(nextAttemptAt)
  }
  ;(await receiver.request(2)).response.end()
  expect(await expectFires(server, job, ['SUCCESS'])).toMatchObject([
    { delivery: { status: 'DELIVERED', attempts: 3 } },
  ])
  await expectJob(server, job, { consecutiveFailures: 0, runCount: 1 })
})

test("no try is repeated once the job's next occurrence is due", async () => {
  const server = await startCleanServer()
  const receiver = await startReceiver(askingFor('300'))
  const startAt = server.inMs(HOUR)
  const job = await server.createJob({
    schedule: { interval: { everySeconds: 240, startAt } },
    target: webhook(receiver.url),
  })
  await server.advanceTo(startAt)
  expect(await expectFires(server, job, ['FAILED TARGET_ERROR'])).toMatchObject([{ delivery: { attempts: 1 } }])
})

test('a retry that downtime has held up until the next occurrence gives way to it', async () => {
  const server = await startCleanServer()
  const receiver = await startReceiver(askingFor('300'))
  const job = await server.createJob({ target: webhook(receiver.url) })
  await server.advanceTo(job.nextFireAt)
  await waitingFire(server, job)
  await server.downFor(HOUR)
  expect(await expectFires(server, job, ['FAILED TARGET_ERROR', 'RUNNING'])).toMatchObject([
    { delivery: { attempts: 1 } },
    {},
  ])
})

test('a retry gives way to the next occurrence of a schedule that was changed meanwhile', async () => {
  const server = await startCleanServer()
  const [broken, mended] = [await startReceiver(askingFor('300')), await startReceiver()]
  const job = await server.createJob({ target: webhook(broken.url) })
  await server.advanceTo(job.nextFireAt)
  await waitingFire(server, job)
  const startAt = server.inMs(2 * MINUTE)
  await replaceJob(server, job, { schedule: hourly({ startAt }), target: webhook(mended.url) })
  await server.advanceTo(startAt)
  await expectFires(server, job, ['FAILED TARGET_ERROR', 'SUCCESS'])
  expect(broken.requests).toHaveLength(1)
})
