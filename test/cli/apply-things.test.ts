import { writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { startReceiver } from '../support/receiver.ts'
import { startOperator } from './operator.ts'
import { cli, tempFile } from './terminal.ts'

const ICS = 'BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nUID:1\r\nDTSTART;VALUE=DATE:20400102\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n'

const FILE = `name: shop
calendars:
  - { name: Days off, weekdays: [sun, Saturday], dates: [2040-12-24], ics: { fromFile: office.ics } }
pools:
  - { name: db, maxRunning: 2, maxPerSecond: 0.5 }
workflows:
  - name: etl
    steps:
      - name: extract
        templates: true
        target: { command: { command: ./extract, env: { DAY: "{{ fire.date }}", KEY: { fromEnv: KEY } } } }
        policy: { pool: db, maxAttempts: 3 }
      - { name: tell, when: failed, target: { message: { conversationId: ops, text: It failed } } }
      - { name: aside, after: [], target: { message: { conversationId: ops, text: Begun } } }
jobs:
  - key: nightly
    schedule: { cron: "0 2 * * *" }
    except: { calendars: [days off] }
    templates: true
    target: { workflow: { name: etl, input: "{{ previous.date }}" } }
    policy: { pool: DB }
  - { key: dump, schedule: { every: 1h }, target: { command: { command: ./dump } } }
`
const env = { KEY: 'hunter2' }

function fileOf(text = FILE) {
  const path = tempFile('jobs.yaml', text)
  writeFileSync(join(dirname(path), 'office.ics'), ICS)
  return path
}

test('a file makes what its jobs need, changes it, exports it and prunes only its own', async () => {
  const { cronfire, json, attempt, server } = await startOperator()
  const stored = async () => (await server.query('{ fileEntries { name file } }')).fileEntries
  await cronfire('calendar save theirs --weekdays sun')
  const dry = await cronfire('apply --dry-run', fileOf(), { env })
  expect(dry.out).toMatch(/^\+ calendar Days off\n\+ pool db\n\+ workflow etl\n\+ nightly/)
  const broken = await attempt('apply', fileOf(FILE.replace('previous.date', 'previous.day')), { env })
  expect(broken.err).toMatch(/nothing was changed.*:20: jobs\[0\]\.target\.workflow\.input: .*previous\.day/s)
  expect(await stored()).toEqual([{ name: 'theirs', file: null }])

  expect(await json('apply', fileOf(), { env })).toMatchObject({
    created: ['nightly', 'dump'],
    calendars: { created: ['Days off'] },
    pools: { created: ['db'] },
    workflows: { created: ['etl'] },
  })
  const UNCHANGED = 'jobs: 2 unchanged; calendars: 1 unchanged; pools: 1 unchanged; workflows: 1 unchanged.\n'
  expect((await cronfire('apply', fileOf(), { env })).out).toBe(UNCHANGED)

  const exported = (await cronfire('export')).out
  expect(exported).not.toContain('hunter2')
  expect(parse(exported).calendars).toMatchObject([{ name: 'Days off', ics: ICS }, { name: 'theirs' }])
  expect((await cronfire('apply --dry-run -', { stdin: exported })).out).not.toMatch(/[+~]/)
  expect(parse((await cronfire('export -l file:shop')).out)).toMatchObject({
    calendars: [{ name: 'Days off' }],
    pools: [{ name: 'db', maxRunning: 2, maxPerSecond: 0.5 }],
    workflows: [{ steps: [{ policy: { pool: 'db' } }, { when: 'FAILED' }, { after: [] }] }],
  })

  const changed = FILE.replace('maxRunning: 2', 'maxRunning: 3').replace('./extract', './pull').replace('sun, ', '')
  expect((await cronfire('apply', fileOf(changed), { env: { KEY: 'other' } })).out.split('\n').slice(0, 7)).toEqual([
    '~ calendar Days off',
    '    weekdays: ["SATURDAY","SUNDAY"] -> ["SATURDAY"]',
    '~ pool db',
    '    maxRunning: 2 -> 3',
    '~ workflow etl',
    '    steps.0.target.command: "./extract" -> "./pull"',
    '    steps.0.target.env: a value changes',
  ])

  // A job that exists can move to things that do not exist yet.
  const renamed = FILE.replaceAll('etl', 'elt')
    .replace(/\bdb\b/gi, 'main')
    .replace(/days off/gi, 'Closed')
  expect(await json('apply', fileOf(renamed), { env })).toMatchObject({
    updated: [{ key: 'nightly', changedFields: ['except', 'target.workflowId', 'policy.pool'] }],
  })

  await cronfire('add other --every 1h --workflow elt')
  const empty = fileOf('name: shop\njobs: []')
  expect((await attempt('apply --prune', empty)).err).toContain('To cancel 2 jobs and delete 6 other items, add --yes')
  const pruned = await attempt('apply --prune --yes', empty)
  expect([pruned.code, pruned.err]).toEqual([3, expect.stringMatching(/workflow elt was not deleted.*“other”/)])
  expect((await stored()).map(({ name }) => name)).toEqual(['elt', 'main', 'theirs'])
  // An ended job still names the workflow that is gone.
  const { cronJobs } = await server.query(
    '{ cronJobs(filter: { includeReplaced: true }) { nodes { target { description } } } }',
  )
  expect(cronJobs.nodes).toContainEqual({ target: { description: 'Workflow etl' } })
})

test('--check finds drift with an editor’s token and no secrets, and writes nothing', { tags: 'long' }, async () => {
  const { cronfire, attempt, server } = await startOperator()
  const editor = { env: { CRONFIRE_TOKEN: (await server.principal('EDITOR')).token } }
  const check = (text = FILE) => attempt('apply --check', fileOf(text), editor)
  expect(await check()).toMatchObject({ code: 1, out: expect.stringContaining('differs from the file in 5 places') })
  await cronfire('apply', fileOf(), { env })
  expect(await check()).toMatchObject({ code: 0, out: 'The server is as the file says.\n' })
  for (const [from, to, shown] of [
    ['./dump', './other', 'target.command: "./dump" -> "./other"'],
    ['KEY: {', 'PASS: {', 'steps.0.target.env'],
    ['maxAttempts: 3', 'maxAttempts: 4', 'steps.0.policy'],
    ['key: dump,', 'key: dump, enabled: false,', 'enabled: true -> false'],
    [/ {2}- \{ key: dump.*/, '', '- dump'],
  ]) {
    expect(await check(FILE.replace(from, to))).toMatchObject({ code: 1, out: expect.stringContaining(shown) })
  }
  expect((await check()).code).toBe(0)

  const { fileEntries } = await server.query('{ fileEntries { thingId kind } }')
  const id = fileEntries.find(({ kind }) => kind === 'WORKFLOW').thingId
  const asEditor = server.as(editor.env.CRONFIRE_TOKEN)
  for (const [name, input] of Object.entries({ deleteWorkflow: { id }, assignToFile: { file: 'file:x', ids: [id] } })) {
    expect((await asEditor.attempt(name, input)).userErrors).toMatchObject([{ code: 'FORBIDDEN' }])
  }
})

test('a workflow is saved, shown and deleted by itself, and its name can be used again', { tags: 'long' }, async () => {
  const { cronfire, attempt, json } = await startOperator()
  const stdin = 'name: hi\nsteps:\n  - { name: say, target: { message: { conversationId: ops, text: Hi } } }\n'
  expect((await attempt('workflow save -', { stdin: stdin.replace('say,', 'say, after: [no],') })).err).toMatch(
    /input:3: steps\[0\]\.after: say comes after no/,
  )
  await cronfire('workflow save -', { stdin })
  expect((await cronfire('workflow show hi')).out).toMatch(/say +- +Message in ops/)
  const shown = (await cronfire('workflow show hi --yaml')).out
  expect((await cronfire('workflow save -', { stdin: shown })).out).toBe('hi is like that already.\n')
  await cronfire('workflow delete hi')
  expect(await json('workflow list')).toEqual([])
  expect((await attempt('add x --every 1h --workflow hi')).err).toContain('No workflow is named')
  await cronfire('workflow save -', { stdin })
  expect(await json('workflow list')).toMatchObject([{ name: 'hi', steps: [{ name: 'say' }] }])
})

test('--validate needs neither a server nor secrets', async () => {
  const { code, out } = await cli(['apply', '--validate', fileOf()])
  expect([code, out]).toEqual([0, expect.stringContaining('is valid: 2 jobs, 1 calendar, 1 pool, 1 workflow.')])
})

test.each([
  ['0 2 * * *', '0 25 * * *', /:17: jobs\[0\]\.schedule\.cron: .*hour/],
  ['after: []', 'after: [aside]', /:14: workflows\[0\]\.steps\[2\]\.after: .*wait for each other/],
  ['fire.date', 'steps.aside.output', /:11: workflows\[0\]\.steps\[0\]\.target\.command\.env\.DAY: .*names no step/],
  ['"{{ fire.date }}"', '{{ fire.date }}', /:11: .*reference }} in quotes/],
  ['text: Begun', 'text: On {{ fire.date }}', /:14: .*reference }} in quotes/],
  ['maxAttempts: 3', 'maxAttempts: 0', /:12: .*maxAttempts must be from 1/],
  ['maxRunning: 2', 'maxRunning: "2"', /:5: pools\[0\]\.maxRunning: Expected number/],
  ['maxRunning: 2', 'maxRunning: 0', /:5: pools\[0\]\.maxRunning: It must be from 1/],
  [', maxRunning: 2, maxPerSecond: 0.5', '', /:5: pools\[0\]: Give maxRunning/],
  ['pools:', 'pools:\n  - { name: DB, maxRunning: 1 }', /:6: pools\[1\]\.name: An earlier pool/],
  ['office.ics', 'lost.ics', /:3: calendars\[0\]\.ics: Cannot read/],
  ['2040-12-24', '24.12.2040', /:3: calendars\[0\]\.dates\[0\]: Write a date/],
  ['name: shop', 'templates: true', /:1: templates: .*each job or step/],
])('--validate refuses %s as %s', async (from, to, problem) => {
  const { code, err } = await cli(['apply', '--validate', fileOf(FILE.replace(from, to))])
  expect([code, err]).toEqual([1, expect.stringMatching(problem)])
})

test('the secrets of a channel come from the environment, are compared, and are never shown', {
  tags: 'long',
}, async () => {
  const { cronfire, attempt, server } = await startOperator()
  const { url } = await startReceiver()
  const stdin =
    'name: ops\nchannels:\n  - { name: chat, format: slack, url: { fromEnv: HOOK }, kinds: [loss, recovery] }'
  const apply = async (token) => (await cronfire('apply -', { stdin, env: { HOOK: `${url}/${token}` } })).out
  expect(await apply('first')).toBe('+ channel chat\nchannels: 1 created.\n')
  expect(await apply('first')).toBe('channels: 1 unchanged.\n')
  expect(await apply('second')).toBe('~ channel chat\n    url: a value changes\nchannels: 1 updated.\n')
  const exported = (await cronfire('export')).out
  expect(parse(exported).channels).toEqual([
    { name: 'chat', format: 'SLACK', url: '<stored>', kinds: ['LOSS', 'RECOVERY'] },
  ])
  expect((await cronfire('apply -', { stdin: exported })).out).toBe('channels: 1 unchanged.\n')

  const plain = await attempt('apply -', { stdin: stdin.replace('{ fromEnv: HOOK }', `"${url}/plain"`) })
  expect(plain.err).toContain('channels[0].url: This is a secret')
  const drifted = stdin.replace(', recovery', '')
  expect((await attempt('apply --check -', { stdin })).code).toBe(0)
  expect((await attempt('apply --check -', { stdin: drifted })).code).toBe(1)
  const env = { CRONFIRE_TOKEN: (await server.principal('EDITOR')).token }
  expect((await cronfire('apply --check -', { stdin: drifted, env })).out).toContain('chat was not compared')
  await cronfire('apply --prune --yes -', { stdin: 'name: ops\nchannels: []' })
  expect(await server.query('{ channels { id } }')).toEqual({ channels: [] })
})
