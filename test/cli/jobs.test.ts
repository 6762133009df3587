import { describe, expect, test } from 'vitest'
import { HOUR } from '../support/api.ts'
import { startReceiver } from '../support/receiver.ts'
import { MESSAGE, startOperator } from './operator.ts'

describe('add', () => {
  test('understands --cron, --every, --in and --at', async () => {
    const { json } = await startOperator()
    const schedule = async (...flags) => (await json(`add job ${MESSAGE}`, ...flags)).schedule
    expect(await schedule('--cron', '0 9 * * *', '--tz', 'Asia/Tokyo', '--end', '2099-01-01')).toMatchObject({
      expression: '0 9 * * *',
      timezone: 'Asia/Tokyo',
      endAt: '2098-12-31T15:00:00.000Z',
    })
    expect(await schedule('--every', '2h')).toMatchObject({ everySeconds: 7200 })
    expect(await schedule('--at', '2099-07-01 09:00', '--tz', 'Europe/Berlin')).toMatchObject({
      runAt: '2099-07-01T07:00:00.000Z',
    })
    const before = Date.now()
    const runAt = Date.parse((await schedule('--in', '30m')).runAt) - HOUR / 2
    expect(runAt >= before && runAt <= Date.now()).toBe(true)
  })

  test('a command goes to the agent "runner", which a dry run does not make', async () => {
    const { json, attempt } = await startOperator()
    expect((await json('add a --every 1h --command true --dry-run')).nextOccurrences).not.toEqual([])
    expect((await attempt('add a --cron @never --command true --dry-run')).code).toBe(1)
    expect(await json('token list')).toHaveLength(1)
    await Promise.all([json('add a --every 1h --command true'), json('add b --every 1h --command true')])
    const runners = await Promise.all(['a', 'b'].map(async (name) => (await json(`show ${name}`)).target.agent))
    expect(runners).toEqual([{ id: runners[1].id, name: 'runner' }, runners[0]])
    expect((await attempt('add c --every 1h --command true --agent runer')).err).toContain(
      'token create runer --role agent',
    )
  })

  test("a refusal comes in the server's words, with the field", async () => {
    const { attempt } = await startOperator()
    expect(await attempt(`add a ${MESSAGE} --cron`, '0 25 * * *')).toMatchObject({
      code: 1,
      err: expect.stringMatching(/^error: schedule.cron.expression: .*hour out of range/),
    })
  })
})

describe('edit', () => {
  test('keeps what it is not told about, secrets included', async () => {
    const { cronfire, json } = await startOperator()
    const receiver = await startReceiver()
    await cronfire(
      `add hook --cron @daily --tz Asia/Tokyo --webhook ${receiver.url}/a --header a:1 --header b:2 --header c:3 --timeout 5s --payload [1] -l x --overlap queue`,
    )
    const edited = await json(
      `edit hook --cron @weekly --webhook ${receiver.url}/b --header B:two --unset header:c -l y`,
    )
    expect(edited).toMatchObject({
      labels: ['x', 'y'],
      schedule: { expression: '@weekly', timezone: 'Asia/Tokyo' },
      target: { timeoutSeconds: 5, payload: [1] },
      policy: { overlap: 'QUEUE' },
    })
    await cronfire('run hook --yes --wait')
    expect(receiver.requests).toMatchObject([{ path: '/b', headers: { a: '1', b: 'two' } }])
    expect(receiver.requests[0].headers.c).toBeUndefined()
  })

  test('--unset goes back to the default', async () => {
    const { cronfire, json } = await startOperator()
    await cronfire(
      'add a --every 1h --command true --timeout 1m --env A=1 --max-runs 3 --key k -l x --overlap allow --policy maxAttempts=1',
    )
    const unset = ['timeout', 'env:A', 'max-runs', 'key', 'label:x', 'overlap', 'policy:maxAttempts']
    expect(await json('edit a', ...unset.flatMap((option) => ['--unset', option]))).toMatchObject({
      maxRuns: null,
      dedupeKey: null,
      labels: [],
      target: { envNames: [], commandTimeoutSeconds: null },
      policy: { overlap: 'SKIP', maxAttempts: 1 },
    })
  })

  test('a dry run, or an edit that changes nothing, leaves the id', async () => {
    const { json } = await startOperator()
    const { id } = await json(`add a --every 1h ${MESSAGE}`)
    expect(await json('edit a --every 2h --dry-run')).toMatchObject({ changedFields: ['schedule'] })
    expect(await json('edit a --every 60m')).toMatchObject({ changedFields: [] })
    expect((await json('show a')).id).toBe(id)
  })
})

describe('naming a job', () => {
  test('by id, key or name, and an old id leads to its replacement', async () => {
    const { json } = await startOperator()
    const first = await json(`add nightly --key the-key --every 1h ${MESSAGE}`)
    const { id } = await json('edit nightly --every 2h')
    expect(id).not.toBe(first.id)
    for (const reference of [id, first.id, 'the-key', 'nightly']) expect((await json(`show ${reference}`)).id).toBe(id)
  })

  test('a suggested command uses the id where the name would lead elsewhere', async () => {
    const { cronfire } = await startOperator()
    const add = `add twin --every 1h --paused ${MESSAGE}`
    expect((await cronfire(add, '--key', 'twin')).out).toContain('cronfire resume twin')
    expect((await cronfire(add)).out).toContain('cronfire resume job_')
    expect((await cronfire('show twin')).err).toContain('also the name of job_')
    expect((await cronfire(add, '--key', 'twin')).out).toContain('There already')
  })

  test('a shared name is refused with the ids, until only one of the jobs is live', async () => {
    const { json, attempt, cronfire } = await startOperator()
    const [older, newer] = [await json(`add twin --every 1h ${MESSAGE}`), await json(`add twin --every 2h ${MESSAGE}`)]
    expect((await attempt('pause twin')).err).toMatch(new RegExp(`${newer.id}.*\n.*${older.id}`))
    await cronfire(`cancel ${newer.id} --yes`)
    expect((await json('show twin')).id).toBe(older.id)
    expect((await attempt('show twi')).err).toContain('Did you mean "twin"')
  })
})

test('list shows the last result and the next fire, and says when it is cut short', async () => {
  const { cronfire, json, server } = await startOperator()
  const job = {
    schedule: { interval: { everySeconds: 3600 } },
    target: { message: { conversationId: 'c', text: 't' } },
  }
  await server.mutate('createCronJobs', {
    jobs: Array.from({ length: 120 }, (_, index) => ({ ...job, name: `bulk-${index}` })),
  })
  await cronfire(`add greeter --every 2h ${MESSAGE} -l mine`)
  await cronfire('run greeter --yes --wait')

  const { out, err } = await cronfire('list')
  expect(out).toMatch(/^greeter +ACTIVE +every 2h +SUCCESS .+\d\d:\d\d.* \(in (2h|1h59m)\) +job_\w+$/m)
  expect(err).toContain('The newest 100 of 121 jobs')
  expect(await json('list')).toHaveLength(121)
  expect(await json('list -l mine')).toMatchObject([{ name: 'greeter', lastFire: { result: { status: 'SUCCESS' } } }])
  const narrow = (await cronfire('list', { columns: 80 })).out
  expect(narrow.split('\n').filter((line) => line.length > 80)).toEqual([])
})

test('pause and resume take a label, leave drafts alone, and go on past a refusal', async () => {
  const { cronfire, attempt, json, server } = await startOperator()
  await cronfire(`add a --every 1h ${MESSAGE} -l batch`)
  await cronfire(`add late --in 10m ${MESSAGE} -l batch`)
  await cronfire(`add other --every 1d ${MESSAGE}`)
  await cronfire('duplicate a')
  const enabled = async () => (await json('list')).filter((job) => job.enabled).map(({ name }) => name)

  await cronfire('pause --label batch')
  expect(await enabled()).toEqual(['other'])
  await server.advance(HOUR)
  expect(await attempt('resume --label batch')).toMatchObject({
    code: 1,
    out: expect.stringContaining('Cannot resume late'),
  })
  expect(await enabled()).toEqual(['a', 'other'])
  await cronfire('resume a-copy')
  expect(await enabled()).toEqual(['a', 'a-copy', 'other'])
  expect((await attempt('pause --label typo')).code).toBe(1)
})

test('control characters in names and output never reach the terminal raw', async () => {
  const { attempt, json, claim, background } = await startOperator()
  const nasty = 'a\x1b[2J\x07\r\x9b31m\u202eb'
  const { token } = await json('token create --role agent', nasty)
  const watching = background('watch')
  await expect.poll(() => watching.seen.err).toContain('Watching')
  const { id } = await json('add --every 1h --command', nasty, '--agent', nasty, '-l', nasty, nasty)
  const waiting = attempt(`run ${id} --yes --wait`)
  const run = await claim(token, { commands: true })
  await run.report({ status: 'FAILED', summary: nasty, output: { stdout: nasty, stderr: nasty } })
  await expect.poll(() => watching.seen.out).toContain('FAILED')

  const commands = [
    'list',
    `show ${id}`,
    `why ${id}`,
    'runs',
    'export',
    'token list',
    `cancel ${id}`,
    'approve',
    `show x${nasty}`,
  ]
  const results = [await waiting, watching.seen, await attempt(`--${nasty}`)]
  for (const command of commands) results.push(await attempt(command), await attempt(command, '--json'))
  for (const { out, err } of results) {
    expect(out + err).toMatch(/\\u001b/)
    expect((out + err).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u)
  }
  expect((await json(`show ${id}`)).name).toBe(nasty)
})
