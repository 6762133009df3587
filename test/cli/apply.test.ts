import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { parse, stringify } from 'yaml'
import { z } from 'zod'
import { defineAction } from '../../src/index.ts'
import { DAY } from '../support/api.ts'
import { startReceiver } from '../support/receiver.ts'
import { job, startWithFile } from './files.ts'
import { MESSAGE } from './operator.ts'
import { tempFile } from './terminal.ts'

test('a change is a replacement, a dry run only shows it, and an unchanged file changes nothing', async () => {
  const { cronfire, json, file, live } = await startWithFile()
  const command = job('b', { target: { command: { command: 'true' } } })
  expect((await cronfire('apply --dry-run', file(job('a'), command))).out).toMatch(/^\+ a.*\n\+ b/)
  expect([await live(), (await json('token list')).length]).toEqual([{}, 1])
  await cronfire('apply', file(job('a'), command))
  const first = await live()
  expect(await json('apply', file(job('a'), command))).toMatchObject({ unchanged: ['a', 'b'] })

  const changed = file(job('a', { policy: { overlap: 'QUEUE' } }), command)
  expect((await cronfire('apply --dry-run', changed)).out).toContain('~ a\n    policy.overlap: "SKIP" -> "QUEUE"')
  expect(await live()).toEqual(first)
  await cronfire('apply', changed)
  expect(await json('show a')).toMatchObject({ replacesCronJobId: first.a, policy: { overlap: 'QUEUE' } })
  expect((await live()).b).toBe(first.b)
})

test('whatever the file said before, the job ends up as if made from what it says now', async () => {
  const { cronfire, json, file } = await startWithFile()
  const url = 'http://127.0.0.1:9/hook'
  const optional = (shape) => fc.record(shape, { requiredKeys: [] })
  const definition = fc.record(
    {
      name: fc.constant('Other'),
      labels: fc.constant(['x']),
      maxRuns: fc.constant(5),
      expiresAt: fc.constant('2099-01-01T00:00:00Z'),
      policy: optional({ overlap: fc.constant('ALLOW'), inactivityTimeoutSeconds: fc.constant(9) }),
      schedule: optional({ timezone: fc.constant('Asia/Tokyo'), endAt: fc.constant('2098-01-01T00:00:00Z') }).map(
        (more) => ({ cron: '@yearly', ...more }),
      ),
      target: fc.oneof(
        optional({
          method: fc.constant('PUT'),
          headers: fc.constant({ a: '1' }),
          payload: fc.constant([1]),
          timeoutSeconds: fc.constant(5),
        }).map((more) => ({ webhook: { url, ...more } })),
        optional({ stdin: fc.constant('in'), env: fc.constant({ A: '1' }), timeoutSeconds: fc.constant(5) }).map(
          (more) => ({ command: { command: 'true', ...more } }),
        ),
      ),
    },
    { requiredKeys: ['schedule', 'target'] },
  )
  const stored = async (key) => {
    const { name, labels, maxRuns, expiresAt, policy, schedule, target } = await json(`show ${key}`)
    return { name: name === key ? null : name, labels, maxRuns, expiresAt, policy, schedule, target }
  }
  for (const [index, spec] of fc.sample(definition, { seed: 1, numRuns: 15 }).entries()) {
    await cronfire('apply', file({ key: 'old', ...spec }, { key: `new${index}`, ...spec }))
    expect(await stored('old')).toEqual(await stored(`new${index}`))
  }
})

test('a pause made by a person stays, and "enabled: false" pauses', async () => {
  const { cronfire, json, file } = await startWithFile()
  await cronfire('apply', file(job('a'), job('b')))
  await cronfire('pause a')
  const { out } = await cronfire(
    'apply',
    file(job('a', { enabled: true, maxRuns: 3 }), job('b', { enabled: false, maxRuns: 3 })),
  )
  expect(out).toContain('stays paused')
  for (const key of ['a', 'b']) expect(await json(`show ${key}`)).toMatchObject({ status: 'PAUSED', maxRuns: 3 })
})

test('a job that has run its course is not made again, until the file gives it a new time', async () => {
  const { cronfire, json, file, live, server } = await startWithFile()
  const jobs = [job('once', { schedule: { at: server.inMs(DAY / 2) } }), job('counted', { maxRuns: 1 })]
  await cronfire('apply', file(...jobs))
  await server.advance(DAY)
  await expect.poll(live).toEqual({})
  expect(await json('apply', file(...jobs))).toMatchObject({ created: [], unchanged: ['once', 'counted'] })
  expect(await json('apply', file(job('once', { schedule: { at: server.inMs(DAY) } })))).toMatchObject({
    created: ['once'],
  })
})

test("the server's refusals come with line and field, all at once, and nothing is written", async () => {
  const { cronfire, attempt, file, live } = await startWithFile()
  await cronfire('apply', file(job('old')))
  const before = await live()
  const stdin = `jobs:
  - { key: fine, schedule: { every: 1h }, target: { message: { conversationId: c, text: t } } }
  - key: old
    schedule:
      cron: 0 25 * * *
    target: { message: { conversationId: c, text: t } }
  - key: hook
    schedule: { every: 1h }
    target:
      webhook:
        url: http://127.0.0.1:9
        headers:
          A: b
          Authorization: <stored>
  - key: lost
    schedule: { every: 1h }
    target:
      workflow: { name: nowhere }
`
  const { code, err } = await attempt('apply -', { stdin })
  expect(err).toMatch(/:5: jobs\[1\]\.schedule\.cron: .*hour out of range/)
  expect(err).toMatch(/:14: jobs\[2\]\.target\.webhook\.headers\.Authorization: .*needs a value/)
  expect(err).toMatch(/:18: jobs\[3\]\.target\.workflow\.name: No workflow/)
  expect([code, await live()]).toEqual([1, before])
})

describe('--prune', () => {
  test('cancels only what that file once made, and only after a confirmation', async () => {
    const { cronfire, attempt, file, live } = await startWithFile()
    await cronfire(`add by-hand --key by-hand --every 1h ${MESSAGE}`)
    await cronfire('apply', tempFile('jobs.yaml', stringify({ jobs: [job('namesake-file')] })))
    await cronfire('apply', file(job('kept'), job('dropped'), job('by-hand')))
    await cronfire('duplicate dropped')
    const before = await live()

    const smaller = file(job('kept'), job('added'))
    expect((await cronfire('apply --prune --dry-run', smaller)).out).toContain('- dropped')
    expect((await attempt('apply --prune', smaller)).err).toContain('--yes')
    expect((await attempt('apply --prune', smaller, { columns: 80, stdin: 'n\n' })).code).toBe(1)
    expect(await live()).toEqual(before)
    expect((await cronfire('apply', smaller)).out).toContain('--prune would cancel it')
    await cronfire('apply --prune', smaller, { columns: 80, stdin: 'y\n' })
    expect(Object.keys(await live())).toEqual(['added', 'by-hand', 'dropped-copy', 'kept', 'namesake-file'])
  })

  test('follows the name of a file wherever it is, and spares a job that moved to another', async () => {
    const { cronfire, attempt, live } = await startWithFile()
    const piped = (name, ...jobs) => ({ stdin: JSON.stringify({ name, jobs }) })
    await cronfire('apply -', piped('one', job('dropped'), job('moved')))
    await cronfire('apply -', piped('two', job('moved')))
    await cronfire('apply - --prune --yes', piped('one'))
    expect(Object.keys(await live())).toEqual(['moved'])
    expect((await attempt('apply - --prune --yes', piped(undefined))).err).toContain('"name"')
  })

  test('spares a job that moved to a file without a name, until its own file lists it again', async () => {
    const { cronfire, file, live } = await startWithFile()
    await cronfire('apply', file(job('moved'), job('piped'), job('back')))
    const before = await live()
    await cronfire('apply', tempFile('b.yaml', stringify({ jobs: [job('moved'), job('back')] })))
    await cronfire('apply -', { stdin: stringify({ jobs: [job('piped')] }) })
    expect((await cronfire('apply --prune --yes', file(job('back')))).out).toMatch(/moved .*another file/)
    expect(await live()).toEqual(before)
    await cronfire('apply --prune --yes', file())
    expect(Object.keys(await live())).toEqual(['moved', 'piped'])
  })

  test('a named file adopts the jobs that it lists, with or without a key, and names those that it never listed', async () => {
    const { cronfire, json, live } = await startWithFile()
    await cronfire('import -', { stdin: '0 3 * * * /bin/imported\n0 4 * * * /bin/unlisted\n' })
    await cronfire(`add keyless --every 1h ${MESSAGE}`)
    const jobs = (await json('export')).jobs.filter(({ name }) => name !== 'unlisted')
    const named = (jobs) => ({ stdin: stringify({ name: 'shop', jobs }) })
    const { out } = await cronfire('apply - --prune', named(jobs))
    expect(out).toContain('it now belongs to this file')
    expect(out).toMatch(/no file.*: unlisted/)
    expect((await json('apply -', named(jobs))).unchanged).toHaveLength(2)
    await cronfire('apply - --prune --yes', named([]))
    expect(Object.keys(await live())).toEqual(['unlisted'])
  })
})

test('a secret is never shown, the placeholder keeps it, and a new value is a change', async () => {
  const { cronfire, attempt, json, file } = await startWithFile()
  const receiver = await startReceiver()
  const path = file(job('hook', { target: { webhook: { url: receiver.url, headers: { key: { fromEnv: 'KEY' } } } } }))
  expect((await attempt('apply', path)).err).toContain('KEY is empty or not set')
  await cronfire('apply', path, { env: { KEY: 'secret-one' } })
  expect(await json('apply', path, { env: { KEY: 'secret-one' } })).toMatchObject({ unchanged: ['hook'] })
  const rotated = await cronfire('apply', path, { env: { KEY: 'secret-two' } })
  expect(rotated.out).toContain('target.headers')

  const exported = await cronfire('export')
  expect(rotated.out + exported.out).not.toContain('secret-')
  await cronfire('apply -', { stdin: exported.out.replace('1h', '2h') })
  await cronfire('run hook --yes --wait')
  expect(receiver.requests[0].headers.key).toBe('secret-two')
})

test('export then apply changes nothing, for every kind of job and any text', async () => {
  const actions = [defineAction({ name: 'act', input: z.unknown(), run: () => {} })]
  const { cronfire, json, file, live, server } = await startWithFile({ actions })
  const { token } = await json('token create bot --role agent')
  await server.mutate('saveWorkflow', { name: 'flow', steps: [{ name: 's', target: { action: { name: 'act' } } }] })
  await cronfire('apply', file(job('filed', { labels: ['x'] })))
  await cronfire(`add own --key filed --every 1h ${MESSAGE}`, { env: { CRONFIRE_TOKEN: token } })
  await cronfire(
    'add hook --cron @daily --tz Asia/Tokyo --webhook http://127.0.0.1:9 --header a:b --payload {"a":[null,1.5]} --jitter 1m',
  )
  await cronfire('add shell --every 90s --command true --env A=1 --stdin in --timeout 1h --max-runs 9 --paused')
  await cronfire('add ask --at 2099-01-01 --prompt hi --agent bot')
  await cronfire('add act --in 1d --action act --input false')
  await cronfire('add flow --every 1w --workflow flow --end 2099-01-01 --expires 2098-01-01')
  await cronfire('duplicate hook')
  const unit = fc.constantFrom(
    'a',
    ' ',
    '\n',
    '\r',
    '\t',
    '\x1b',
    '\x85',
    '\u2028',
    '\u202e',
    '\ufeff',
    '#',
    ': ',
    '"',
    "'",
    '\\',
    '- ',
    'é',
    '🎉',
  )
  for (const [index, text] of fc.sample(fc.string({ unit, maxLength: 12 }), { seed: 1, numRuns: 40 }).entries()) {
    await server.createJob({
      name: `text${index}`,
      target: { action: { name: 'act', input: [text, { [text]: '1e3' }] } },
    })
  }

  const before = await live()
  for (const command of ['export', 'export --json']) {
    const result = await json('apply -', { stdin: (await cronfire(command)).out })
    expect(result).toMatchObject({ created: [], updated: [], paused: [], unchanged: { length: 48 } })
  }
  expect(await live()).toEqual(before)
  const { jobs } = await json('export')
  expect(jobs.flatMap(({ policy }) => policy ?? [])).toEqual([{ jitterSeconds: 60 }, { jitterSeconds: 60 }])
})

test('an export keeps the blanks that its last value ends in', async () => {
  const { cronfire, json, file } = await startWithFile()
  for (const text of ['a\n\n\n', 'a\nb  ', 'a\u00a0']) {
    await cronfire('apply', file(job('last', { target: { message: { conversationId: 'c', text } } })))
    expect(parse((await cronfire('export')).out).jobs[0].target.message.text).toBe(text)
    expect(await json('apply -', { stdin: (await cronfire('export')).out })).toMatchObject({ unchanged: ['last'] })
  }
})

test('a job keeps its agent through export, apply and edit, though another has the same name', async () => {
  const { cronfire, json, server } = await startWithFile()
  const ids = []
  for (const [index, name] of ['bot', 'bot', 'runner', 'runner'].entries()) {
    ids.push((await server.mutate('createPrincipal', { name, role: 'AGENT' }, 'principal { id }')).principal.id)
    const target = name === 'bot' ? '--prompt hi' : '--command true'
    await cronfire(`add j${index} --key j${index} --every 1h ${target} --agent ${ids[index]}`)
  }
  const agents = async () => (await json('export')).jobs.map(({ target }) => (target.agent ?? target.command).agent)
  expect(await agents()).toEqual(ids.with(2, 'runner'))
  expect(await json('apply -', { stdin: (await cronfire('export')).out })).toMatchObject({ unchanged: { length: 4 } })
  await cronfire('edit j1 --prompt hello')
  await cronfire('edit j3 --command false')
  expect(await agents()).toEqual(ids.with(2, 'runner'))
})

test('a file may hold more jobs than one call takes', { tags: 'long' }, async () => {
  const { json, file } = await startWithFile()
  await json('apply', file(...Array.from({ length: 1001 }, (_, index) => job(`k${index}`))))
  expect((await json('show k1000')).name).toBe('k1000')
  expect((await json('show k0')).name).toBe('k0')
})
