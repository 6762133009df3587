import { expect, test } from 'vitest'
import { DAY, eventually, HOUR } from '../../support/api.ts'
import { startReceiver } from '../../support/receiver.ts'
import { finished, finishNext, fireNext, newAgent, notificationsOf, runNow, update } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'

test('each loss, unasked skip, automatic pause and recovery is told once, stored and live, across an update', async () => {
  const server = await startServer()
  const agent = await newAgent(server)
  const live = server.subscribe(
    'subscription($after: String) { notificationCreated(after: $after) { notification { id } } }',
    { after: await server.eventCursor() },
  )
  const policy = {
    silenceTimeoutSeconds: 86_400,
    inactivityTimeoutSeconds: 0,
    pauseAfterLosses: 2,
    pauseAfterSeconds: 0,
  }
  const first = await agent.startRun({ name: 'digest', schedule: { interval: { everySeconds: 3600 } }, policy })
  async function run(status) {
    await fireNext(server, first.job)
    return (await agent.report((await agent.claim())[0], status)).fire
  }
  const overlapped = await fireNext(server, first.job)
  await agent.report(first, 'FAILED')
  await agent.report(first, 'FAILED')
  const job = await update(server, first.job, { labels: ['new'] })
  const recovered = await run('SUCCESS')
  await run('SUCCESS')
  const declined = await run('SKIPPED')
  await run('SUCCESS')
  const losses = [await run('FAILED'), await run('UNKNOWN')]

  const told = await notificationsOf(server, job)
  expect(told.map(({ kind, fire }) => [kind, fire?.id])).toEqual([
    ['SKIP', overlapped.id],
    ['LOSS', first.fire.id],
    ['RECOVERY', recovered.id],
    ['SKIP', declined.id],
    ['LOSS', losses[0].id],
    ['LOSS', losses[1].id],
    ['AUTO_PAUSE', undefined],
  ])
  expect(told.filter(({ summary }) => !summary.startsWith('digest: '))).toEqual([])
  expect(await notificationsOf(server, first.job)).toEqual(told)
  expect(await notificationsOf(server, await server.createJob())).toEqual([])
  await eventually(() =>
    expect(live.events.map(({ notification }) => notification.id)).toEqual(told.map(({ id }) => id)),
  )
})

test('a manual fire’s loss is told, and by default a job pauses only after ten losses and a week', async () => {
  const server = await startServer()
  const receiver = await startReceiver((_, response) => response.writeHead(410).end())
  const job = await server.createJob({ target: { webhook: { url: receiver.url } } })
  const manual = await finished(server, await runNow(server, job))
  expect(await notificationsOf(server)).toMatchObject([{ kind: 'LOSS', fire: { id: manual.id } }])

  for (let count = 0; count < 11; count++) await finishNext(server, job)
  expect(await server.job(job.id)).toMatchObject({ status: 'ACTIVE', consecutiveFailures: 11 })
  await server.downFor(7 * DAY - 9 * HOUR)
  await eventually(async () =>
    expect(await server.job(job.id)).toMatchObject({ status: 'PAUSED', cancellationReason: 'system:too_many_losses' }),
  )
  expect((await notificationsOf(server)).map(({ kind }) => kind)).toEqual([...Array(13).fill('LOSS'), 'AUTO_PAUSE'])
})
