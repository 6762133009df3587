import { expect, test } from 'vitest'
import { DAY, HOUR } from '../../support/api.ts'
import {
  cancelJob,
  createJobs,
  duplicateJob,
  expectFires,
  message,
  onceAt,
  plus,
  replaceJob,
  runNow,
  startCleanServer,
  startSilentReceiver,
  startStatusReceiver,
  webhook,
} from '../../support/jobs.ts'

test('jobs are filtered by all that is given, and counted under the same filter', async () => {
  const server = await startCleanServer()
  const [silent, answering] = [await startSilentReceiver(), await startStatusReceiver()]
  const [active, , firing, failing, cancelled, done] = await createJobs(server, [
    { name: 'Ärger 100%', labels: ['a', 'b'], dedupeKey: 'Key-One' },
    { name: 'paused', labels: ['a'], enabled: false, target: message('other') },
    { name: 'firing', labels: ['b'], target: webhook(silent.url) },
    { name: 'failing', target: webhook(`${answering.url}/400`) },
    { name: 'cancelled' },
    { name: 'done', schedule: onceAt(server.inMs(HOUR / 2)) },
  ])
  await cancelJob(server, cancelled)
  await replaceJob(server, await duplicateJob(server, cancelled), { name: 'draft' })
  await server.advanceTo(active.nextFireAt)
  await expectFires(server, firing, ['RUNNING'])
  await expectFires(server, failing, ['FAILED TARGET_ERROR'])
  await expectFires(server, done, ['SUCCESS'])

  const cases = [
    [{ status: ['ACTIVE'] }, ['draft', 'failing', active.name]],
    [{ status: ['FIRING'] }, ['firing']],
    [{ status: ['FIRING', 'PAUSED', 'COMPLETED'] }, ['done', 'firing', 'paused']],
    [{ status: ['CANCELLED'] }, ['cancelled']],
    [{ status: ['CANCELLED'], includeReplaced: true }, ['cancelled', 'cancelled']],
    [{ status: [] }, []],
    [{ enabled: true }, ['failing', 'firing', active.name]],
    [{ enabled: false, status: ['ACTIVE'] }, ['draft']],
    [{ labels: ['a'] }, ['paused', active.name]],
    [{ labels: ['b', 'a'], name: null }, [active.name]],
    [{ labels: [' a', 'b '] }, [active.name]],
    [{ name: 'paused' }, ['paused']],
    [{ name: 'pause' }, []],
    [{ search: ' äRGER  key-one ' }, [active.name]],
    [{ search: '%' }, [active.name]],
    [{ search: "_' OR true --" }, []],
    [{ failing: true }, ['failing']],
    [{ failing: false, targetKind: 'WEBHOOK' }, ['firing']],
    [{ conversationId: 'other' }, ['paused']],
    [{ overdue: true }, []],
  ]
  for (const [filter, names] of cases) {
    const { cronJobs } = await server.query(
      'query($filter: CronJobFilter) { cronJobs(filter: $filter) { totalCount nodes { name } } }',
      { filter },
    )
    expect
      .soft(cronJobs, JSON.stringify(filter))
      .toEqual({ totalCount: names.length, nodes: names.map((name) => ({ name })) })
  }
})

test('fires are filtered alike at the root and under a job, and node finds each kind of thing', async () => {
  const server = await startCleanServer()
  const receiver = await startSilentReceiver()
  const old = await server.createJob()
  await server.advanceTo(old.nextFireAt)
  await expectFires(server, old, ['SUCCESS'])
  await runNow(server, old)
  const job = await replaceJob(server, old, { target: webhook(receiver.url) })
  await server.advance(HOUR)
  await receiver.request(0)
  await server.advance(HOUR)
  const fires = await expectFires(server, job, ['SUCCESS', 'SUCCESS', 'RUNNING', 'SKIPPED OVERLAP'])
  await runNow(server, await server.createJob())

  const third = fires[2].scheduledFor
  const cases = [
    [{}, [3, 2, 1, 0]],
    [{ status: ['RUNNING', 'PENDING'] }, [2]],
    [{ resultStatus: ['SUCCESS', 'SKIPPED'] }, [3, 1, 0]],
    [{ manual: true }, [1]],
    [{ manual: false, resultStatus: ['SUCCESS'] }, [0]],
    [{ since: third, until: third }, [2]],
    [{ since: plus(third, 1) }, [3]],
    [{ until: plus(third, -1), since: '1970-01-01T00:00:00Z' }, [1, 0]],
    [{ since: server.inMs(DAY), until: '9999-12-31T23:59:59.999Z' }, []],
    [{ includeReplaced: false }, [3, 2]],
  ]
  for (const [filter, indexes] of cases) {
    const found = await server.query(
      `query($id: ID!, $filter: FireFilter, $ofJob: FireFilter) {
        fires(filter: $ofJob) { nodes { id } } cronJob(id: $id) { fires(filter: $filter, last: 9) { nodes { id } } } }`,
      { id: job.id, filter, ofJob: { ...filter, cronJobId: job.id } },
    )
    const expected = { fires: { nodes: indexes.map((index) => ({ id: fires[index].id })) } }
    expect.soft(found, JSON.stringify(filter)).toEqual({ ...expected, cronJob: expected })
  }

  const { viewer, confirmations, notifications } = await server.query(
    '{ viewer { id } confirmations { nodes { id } } notifications { nodes { id } } }',
  )
  const things = [
    ['CronJob', old.id],
    ['Fire', fires[0].id],
    ['Fire', fires[1].id],
    ['Message', fires[0].messageId],
    ['Confirmation', confirmations.nodes[0].id],
    ['Notification', notifications.nodes[0].id],
    ['Principal', viewer.id],
  ]
  const node = async (id) => (await server.query('query($id: ID!) { node(id: $id) { __typename id } }', { id })).node
  for (const [__typename, id] of things) {
    expect(await node(id)).toEqual({ __typename, id })
    expect(await node(`${id.slice(0, -10)}0000000000`)).toBeNull()
  }
})
