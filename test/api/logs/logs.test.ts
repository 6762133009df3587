import { expect, onTestFinished, test } from 'vitest'
import { createClient, startAgent } from '../../../src/client/index.ts'
import { defineAction } from '../../../src/index.ts'
import { DAY, until } from '../../support/api.ts'
import { freePort } from '../../support/daemon.ts'
import { cancelJob, startCleanServer } from '../../support/jobs.ts'
import { codesOf, finished, finishedRun, newAgent, runNow, saveWorkflow } from '../../support/runs.ts'
import { append, chunksOf, logOf, pageOf, textOf } from './support.ts'

const MiB = 1024 * 1024
const codeOf = async (api, text) => (await api.raw(`{ ${text} { hasMore } }`)).errors[0].extensions.code
const rowsLeft = async (server) =>
  (await server.sql('SELECT (SELECT count(*) FROM "Log") + (SELECT count(*) FROM "LogChunk") AS n'))[0].n

test('a log takes repeats, masks secrets across appends, is read by pages, and goes with its job', async () => {
  const server = await startCleanServer()
  const [agent, other, viewer] = [await newAgent(server), await newAgent(server), await server.principal('VIEWER')]
  const env = [{ name: 'PASSWORD', value: 'hunter2' }]
  const run = await agent.startRun({ target: { command: { agentId: agent.id, command: 'dump', env } } })
  const twice = (text, offset) => Promise.all([0, 1].map(() => append(agent, run, text, { offset })))
  expect(await twice('größe\nas hun', 0)).toEqual([14, 14])
  expect(await logOf(agent, run.fire.id)).toBe('größe\nas ')
  expect(await twice('as hunter2\n', 8)).toEqual([19, 19])
  await append(agent, run, 'later, hu', { offset: 100 })
  await agent.report(run)
  await append(agent, run, '', { end: true })
  const chunks = await chunksOf(server, run.job.id, 'first: 1')
  expect(chunks.map(({ droppedBytes, text }) => [droppedBytes, text])).toEqual([
    [0, 'größe\nas '],
    [0, '***\n'],
    [81, 'later, '],
    [0, 'hu'],
  ])
  expect(await pageOf(server, run.fire.id, `last: 2 before: "${chunks[3].cursor}"`)).toEqual({
    hasMore: true,
    chunks: chunks.slice(1, 3),
  })

  const follow = `subscription { logAppended(id: "${run.job.id}", after: "${chunks[2].cursor}") { text } }`
  const stream = await fetch(`${server.url}/graphql?query=${encodeURIComponent(follow)}`, {
    headers: { accept: 'text/event-stream', authorization: `Bearer ${server.token}` },
  })
  let sent = ''
  for await (const text of stream.body.pipeThrough(new TextDecoderStream())) {
    sent += text
    if (/data: .*\n\n/s.test(sent)) break
  }
  expect(sent).toMatch(/data: {"data":{"logAppended":{"text":"hu"}}}\nid: \S+\n\n$/)

  const { claimToken } = run
  const refusals = [
    await other.attempt('appendLog', { claimToken, text: 'x' }),
    await agent.attempt('appendLog', { claimToken: `${claimToken}x`, text: 'x' }),
    await agent.attempt('appendLog', { claimToken, text: 'x', offset: 1.5 }),
  ]
  expect(refusals.flatMap(codesOf)).toEqual(['NOT_FOUND', 'NOT_FOUND', 'INVALID_INPUT'])
  const elsewhere = await server.createJob()
  expect([
    await codeOf(viewer, `log(id: "${run.fire.id}")`),
    await codeOf(server, `log(id: "${elsewhere.id}", after: "${chunks[0].cursor}")`),
    await codeOf(server, `log(id: "${run.job.id}", first: 1001)`),
  ]).toEqual(['FORBIDDEN', 'BAD_CURSOR', 'INVALID_INPUT'])
  expect([await pageOf(other, run.fire.id), await pageOf(other, run.job.id)]).toEqual([null, null])

  await server.prune()
  await server.mutate('deleteCronJob', { id: (await cancelJob(server, await server.job(run.job.id))).id })
  expect([await rowsLeft(server), await server.sql('SELECT FROM "LogCounter"')]).toEqual(['0', []])
})

test('a subscriber gets every line of fires that run side by side, once, across a restart', async () => {
  const server = await startCleanServer({ port: await freePort() })
  const agent = await newAgent(server)
  const job = await server.createJob({ target: agent.target, policy: { overlap: 'ALLOW' } })
  const [heard, stop] = [[], new AbortController()]
  const following = (async () => {
    const client = createClient({ url: server.url, token: server.token })
    for await (const chunk of client.logAppended({ id: job.id }, { signal: stop.signal })) heard.push(chunk)
  })()
  let release = () => {}
  const goOn = new Promise((resolve) => (release = resolve))
  async function handler({ log }) {
    log('begun %d', 1, { a: '\0' })
    await goOn
    for (let line = 0; line < 5000; line++) log(line)
    return { status: 'SUCCESS' }
  }
  const worker = startAgent({ url: server.url, token: agent.token, handler, waitSeconds: 1, onError() {} })
  onTestFinished(() => worker.stop())
  const fires = [await runNow(server, job), await runNow(server, job)]
  await until(() => heard.length === 2)
  await server.stop()
  release()
  await server.restart()

  const expected = `begun 1 { a: '\\x00' }\n${Array.from({ length: 5000 }, (_, line) => `${line}\n`).join('')}`
  for (const fire of fires) {
    await finished(server, fire)
    expect(await logOf(server, fire.id)).toBe(expected)
  }
  await until(() => textOf(heard).length >= 2 * expected.length)
  stop.abort()
  await following
  expect(heard).toMatchObject(await chunksOf(server, job.id))
})

test('each try of each step has a log of its own, until retention takes its fire', async () => {
  let tries = 0
  function run(_, { log }) {
    log(`try ${++tries}`)
    if (tries === 2) throw new Error('flaky')
  }
  const server = await startCleanServer({ actions: [defineAction({ name: 'say', safeToRepeat: true, run })] })
  const say = { action: { name: 'say' } }
  const workflowId = await saveWorkflow(server, { one: say, two: say })
  const job = await server.createJob({ target: { workflow: { workflowId } }, maxRuns: 1 })
  await server.advanceTo(job.nextFireAt)
  const fire = await until(async () => (await server.fires(job.id))[0])
  await finishedRun(server, fire)
  expect((await chunksOf(server, fire.id)).map(({ step, attempt, text }) => [step, attempt, text])).toEqual([
    ['one', 1, 'try 1\n'],
    ['two', 1, 'try 2\n'],
    ['two', 2, 'try 3\n'],
  ])
  expect(await logOf(server, job.id, 'step: "two" attempt: 2')).toBe('try 3\n')

  await server.prune()
  expect(await rowsLeft(server)).toBe('6')
  await server.advance(91 * DAY)
  await server.prune()
  expect(await rowsLeft(server)).toBe('0')
})

test('past 16 MiB the head and the tail are kept, with the size of the gap', { tags: 'long' }, async () => {
  const server = await startCleanServer()
  const agent = await newAgent(server)
  const run = await agent.startRun()
  const lines = Array.from({ length: 20_000 }, (_, line) => `${String(line).padEnd(999, '.')}\n`)
  for (let at = 0; at < lines.length; at += 400) await append(agent, run, lines.slice(at, at + 400).join(''))

  const chunks = await chunksOf(server, run.fire.id)
  const cut = chunks.findIndex(({ droppedBytes }) => droppedBytes > 0)
  const [head, tail] = [textOf(chunks.slice(0, cut)), textOf(chunks.slice(cut))]
  const whole = lines.join('')
  expect([whole.startsWith(head), whole.endsWith(tail), head.at(-1)]).toEqual([true, true, '\n'])
  expect(head.length + chunks[cut].droppedBytes + tail.length).toBe(whole.length)
  for (const { length } of [head, tail]) expect(Math.floor(length / (MiB / 32))).toBe(8 * 32)
})
