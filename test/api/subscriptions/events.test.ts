import { expect, test } from 'vitest'
import { eventually, HOUR, until } from '../../support/api.ts'
import {
  cancelJob,
  createJobs,
  expectFires,
  expectJob,
  message,
  replaceJob,
  requestConfirmation,
  runNow,
  setEnabled,
  startCleanServer,
  startSilentReceiver,
  startStatusReceiver,
  versionOf,
  webhook,
} from '../../support/jobs.ts'
import { FIRE_EVENTS, received, subscribeOverSse } from './support.ts'

test("a fire's events chain from null to its result, alike over WebSocket and SSE", async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const after = await server.eventCursor()
  const socket = server.subscribe(FIRE_EVENTS, { after })
  const stream = await subscribeOverSse(server.url, server.token, FIRE_EVENTS, { after })
  const job = await server.createJob({ target: webhook(receiver.url), policy: { overlap: 'QUEUE' } })
  for (const count of [1, 2, 3]) {
    await server.advance(HOUR)
    await received(socket, count)
  }
  ;(await receiver.request(0)).response.writeHead(400).end()
  ;(await receiver.request(1)).response.end()
  const fires = await expectFires(server, job, ['FAILED TARGET_ERROR', 'SUCCESS', 'SKIPPED OVERLAP'])

  const events = await received(socket, 6)
  expect(
    events.map(({ fire, from, to, resultStatus }) => [
      fires.findIndex(({ id }) => id === fire.id),
      from,
      to,
      resultStatus,
    ]),
  ).toEqual([
    [0, null, 'RUNNING', null],
    [1, null, 'PENDING', null],
    [2, null, 'FINISHED', 'SKIPPED'],
    [0, 'RUNNING', 'FINISHED', 'FAILED'],
    [1, 'PENDING', 'RUNNING', null],
    [1, 'RUNNING', 'FINISHED', 'SUCCESS'],
  ])
  expect(await received(stream, 6)).toEqual(events)
})

test('fire events are filtered on the server, by lineage, labels and result', async () => {
  const server = await startCleanServer()
  const receiver = await startStatusReceiver()
  const [plain, tagged, failing] = await createJobs(server, [
    { name: 'plain', labels: ['a'] },
    { name: 'tagged', labels: ['a', 'b'] },
    { name: 'failing', target: webhook(`${receiver.url}/400`) },
  ])
  const after = await server.eventCursor()
  const cases = [
    [{ cronJobIds: [plain.id] }, ['plain FINISHED', 'renamed FINISHED']],
    [{ labels: ['b', 'a'] }, ['tagged FINISHED']],
    [{ resultStatus: ['FAILED', 'TIMEOUT'] }, ['failing FINISHED']],
    [{ cronJobIds: [tagged.id, failing.id], resultStatus: ['SUCCESS'] }, ['tagged FINISHED']],
  ]
  const subscriptions = cases.map(([filter]) => server.subscribe(FIRE_EVENTS, { after, filter }))
  await runNow(server, plain)
  await runNow(server, failing)
  await expectFires(server, failing, ['FAILED TARGET_ERROR'])
  await runNow(server, tagged)
  await runNow(server, await replaceJob(server, plain, { name: 'renamed' }))
  for (const [index, [, expected]] of cases.entries()) {
    const events = await received(subscriptions[index], expected.length)
    expect(events.map(({ fire, to }) => `${fire.cronJob.name} ${to}`)).toEqual(expected)
  }
})

test("a job's events follow its lineage through its whole life", async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const after = await server.eventCursor()
  const job = await server.createJob({ target: webhook(receiver.url) })
  const watch = (includeFiring) =>
    server.subscribe(
      `subscription($after: String, $ids: [ID!], $includeFiring: Boolean) {
        cronJobChanged(after: $after, cronJobIds: $ids, includeFiring: $includeFiring) { change cronJob { id } } }`,
      { after, ids: [job.id], includeFiring },
    )
  const [all, calm] = [watch(undefined), watch(false)]
  await server.createJob({ name: 'unwatched' })
  await server.advance(HOUR)
  ;(await receiver.request(0)).response.end()
  await expectJob(server, job, { status: 'ACTIVE' })
  const next = await replaceJob(server, job, { name: 'next' })
  await server.advance(HOUR)
  const { response } = await receiver.request(1)
  await setEnabled(server, next, false)
  response.end()
  await expectFires(server, job, ['SUCCESS', 'SUCCESS'])
  await cancelJob(server, await setEnabled(server, next, true))

  const changesOf = ({ id }, changes) => changes.split(' ').map((change) => ({ change, cronJob: { id } }))
  for (const subscription of [all, calm]) await until(() => subscription.events.at(-1)?.change === 'ENDED')
  expect(calm.events).toEqual([
    ...changesOf(job, 'CREATED REPLACED'),
    ...changesOf(next, 'CREATED PAUSED RESUMED ENDED'),
  ])
  expect(all.events).toEqual([
    ...changesOf(job, 'CREATED FIRING IDLE REPLACED'),
    ...changesOf(next, 'CREATED FIRING PAUSED RESUMED ENDED'),
  ])
})

test("messages and confirmations are announced, each with its subscriber's own rights", async () => {
  const server = await startCleanServer()
  const viewer = await server.principal('VIEWER')
  const [elsewhere, job] = await createJobs(server, [
    { target: message('elsewhere') },
    { target: message('room', 'private') },
  ])
  const after = await server.eventCursor()
  const messages =
    'subscription($after: String) { messageCreated(conversationId: "room", after: $after) { message { id text } } }'
  const [asAdmin, asViewer] = [server, viewer].map((api) => api.subscribe(messages, { after }))
  await runNow(server, elsewhere)
  const { messageId } = await runNow(server, job)
  expect(await received(asAdmin, 1)).toEqual([{ message: { id: messageId, text: 'private' } }])
  expect(await received(asViewer, 1)).toEqual([{ message: { id: messageId, text: null } }])

  const confirmations = server.subscribe(
    'subscription($after: String) { confirmationChanged(after: $after) { confirmation { id status } } }',
    { after: await server.eventCursor() },
  )
  const { id } = await requestConfirmation(server, 'cancelCronJob', versionOf(job))
  await received(confirmations, 1)
  await server.mutate('rejectConfirmation', { id })
  await eventually(() =>
    expect(confirmations.events).toEqual(['PENDING', 'REJECTED'].map((status) => ({ confirmation: { id, status } }))),
  )
})

test('every transport needs a valid token, except for introspection', async () => {
  const server = await startCleanServer()
  const unauthenticated = [{ extensions: { code: 'UNAUTHENTICATED' } }]
  const anonymous = server.as(undefined)
  for (const token of [undefined, 'wrong-token']) {
    for (const text of ['{ viewer { id } }', '{ eventCursor }', 'mutation { rotateWebhookSigningSecret { secret } }']) {
      expect((await server.as(token).raw(text)).errors).toMatchObject(unauthenticated)
    }
    const stream = await subscribeOverSse(server.url, token, FIRE_EVENTS)
    await until(() => stream.ended)
    expect(stream).toMatchObject({ events: [], errors: unauthenticated })
  }
  const sockets = [
    [anonymous.subscribe(FIRE_EVENTS), { events: [], errors: unauthenticated }],
    [anonymous.subscribe('{ viewer { id } }'), { events: [], errors: unauthenticated }],
    [server.as('wrong-token').subscribe(FIRE_EVENTS), { events: [], errors: [{ code: 4403 }] }],
    [server.subscribe('{ viewer { role } }'), { events: [{ role: 'ADMIN' }], errors: [] }],
  ]
  for (const [socket, expected] of sockets) {
    await until(() => socket.ended)
    expect(socket).toMatchObject(expected)
  }
  expect(await anonymous.query('{ __schema { queryType { name } } }')).toEqual({
    __schema: { queryType: { name: 'Query' } },
  })
})
