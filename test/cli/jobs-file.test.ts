import { readFileSync } from 'node:fs'
import { Ajv } from 'ajv'
import { buildSchema } from 'graphql'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { readJobsFile } from '../../src/cli/jobs-file/read.ts'
import { jsonSchemaText, POLICY_FIELDS } from '../../src/cli/jobs-file/schema.ts'
import { stringifyJson } from '../../src/json.ts'

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8')
const EXAMPLE = /```yaml\n(.*?)```/s.exec(read('docs/jobs-as-code.md'))[1]
const TARGET = 'target: { message: { conversationId: c, text: t } }'
const job = (...lines) => ['jobs:', '  - key: a', ...lines.map((line) => `    ${line}`)].join('\n')

function problems(text) {
  try {
    readJobsFile(text, 'f')
    return []
  } catch (error) {
    return error.details
  }
}

test('jobs.schema.json is up to date (npm run schema)', () => {
  expect(read('jobs.schema.json')).toBe(jsonSchemaText())
})

test("the published schema takes the manual's example, and refuses what apply refuses", () => {
  const isValid = new Ajv({ strict: false, validateFormats: false }).compile(JSON.parse(read('jobs.schema.json')))
  expect(isValid(parse(EXAMPLE))).toBe(true)
  for (const text of [
    job(TARGET),
    job('schedule: { every: 1h, cron: "@daily" }', TARGET),
    job('schedule: { every: 1h }', TARGET, 'x: 1'),
  ]) {
    expect([isValid(parse(text)), problems(text).length]).toEqual([false, 1])
  }
})

test('the file knows every policy field of the API', () => {
  expect(POLICY_FIELDS.toSorted()).toEqual(
    Object.keys(buildSchema(read('schema.graphql')).getType('PolicyInput').getFields()).sort(),
  )
})

test('YAML and JSON, with any line ends, say the same', () => {
  const { file } = readJobsFile(EXAMPLE, 'f')
  expect(file.jobs.map(({ key }) => key)).toEqual(['backup', 'reminder'])
  const forms = [
    EXAMPLE.replaceAll('\n', '\r\n'),
    EXAMPLE.replaceAll('\n', '\r'),
    JSON.stringify(file),
    JSON.stringify(file, null, '\t'),
  ]
  for (const text of forms) expect(readJobsFile(text, 'f').file).toEqual(file)
})

test.each(['2030-01-31 09:00:00+01:00', '2030-01-31t09:00:00+0100'])('the time %s is understood', (time) => {
  const [{ schedule }] = readJobsFile(job(`schedule: { at: "${time}" }`, TARGET), 'f').file.jobs
  expect(schedule.at).toBe('2030-01-31T09:00:00+01:00')
})

test('one template may serve hundreds of jobs', () => {
  const jobs = Array.from({ length: 300 }, (_, index) => `  - { <<: *base, key: k${index} }`)
  const text = [
    `templates: &base { schedule: { every: 1h }, policy: { overlap: queue }, ${TARGET} }`,
    'jobs:',
    ...jobs,
  ].join('\n')
  expect(readJobsFile(text, 'f').file.jobs[299]).toMatchObject({ key: 'k299', policy: { overlap: 'QUEUE' } })
})

test.each([
  ['', /^f:1: .*"jobs" list/],
  ['```yaml\njobs: []\n```', /^f:1: .*Markdown fence/],
  ['// mine\n{\n"jobs": []}', /^f:1: JSON has no comments/],
  ['name:\u00a0a\njobs: []', /^f:1: .*no-break space/],
  ['- key: a', /^f:1: .*"jobs" list/],
  [job('schedule: { every: 1h }'), /^f:2: jobs\[0\]\.target: This field is missing/],
  [job('schedule: { every: 1h }', TARGET, 'lables: []'), /^f:5: jobs\[0\]\.lables: There is no such field/],
  [job('schedule:', '  every: 30', TARGET), /^f:4: jobs\[0\]\.schedule\.every: .*unit/],
  [job('schedule:', '  at: 2030-01-01 09:00', TARGET), /^f:4: .*\.at: .*offset/],
  [job('schedule:', '  cron: */5 * * * *', TARGET), /^f:4: .*needs quotes/],
  [job('schedule:', '  cron: * * * * *', TARGET), /^f:4: .*needs quotes/],
  [job('schedule:', '  cron: @daily', TARGET), /^f:4: .*needs quotes/],
  [job('schedule: { every: 1h, timezone: UTC }', TARGET), /^f:3: .*timezone: Only "cron"/],
  [job('schedule: { every: 1h }', 'target:', '  command: { command: x, env: { MODE: 0755 } }'), /^f:5: .*0755.*quotes/],
  [job('schedule: { every: 1h }', TARGET, 'policy: { overlap: never }'), /^f:5: .*overlap: .*QUEUE/],
  [job('schedule: { every: 1h }', TARGET, 'key: b'), /^f:5: .*unique/],
  [
    `${job('schedule: { every: 1h }', TARGET)}\n  - { key: a, schedule: { every: 1h }, ${TARGET} }`,
    /^f:5: jobs\[1\]\.key: An earlier job/,
  ],
  ['jobs: []\n---\njobs: []', /^f:2: A second YAML document/],
  ['{\n"jobs": [\n{"key": "a" "name": "b"}]}', /^f:3: /],
])('problem %# is given with its line', (text, expected) => {
  expect(problems(text)).toEqual([expect.stringMatching(expected)])
})

const withInput = (value) =>
  job('schedule: { every: 1h }', 'target:', '  action:', '    name: x', `    input: ${value}`)
const inJson = (value) =>
  `{"jobs": [{"key": "a", "schedule": {"every": "1h"},\n"target": {"action": {"name": "x", "input": ${value}}}}]}`
const inputOf = (text) => stringifyJson(readJobsFile(text, 'f').file.jobs[0].target.action.input)

test.each([
  'echo "issue #12" done',
  "echo 'a # b'",
  'Post in #general',
  'Order # 12',
  'Press # to go on',
  'Press #',
  '#ff0000',
  '! grep -q x y',
  '{ text: Hello, world }',
  'echo Note: done',
  ...['01234', '1.10', '1.0', '+4912345', '0x1F', '0o17', '12e3', '.5', '5.', '.inf', '.nan', '[1, 007]'],
])('YAML would change %s, so it is refused with its line', (value) => {
  expect(problems(withInput(value))).toEqual([expect.stringMatching(/^f:7: .*quotes/)])
})

test.each([
  ['echo "a"  # a "comment"', '"echo \\"a\\""'],
  ['5 # five', '5'],
  ['true # why', 'true'],
  ["it's late  # isn't it", '"it\'s late"'],
  ['"issue #12" #comment', '"issue #12"'],
  ['http://a/#b', '"http://a/#b"'],
  ['[1234567890123456789, 0.1234567890123456789, -1.5, 0]', '[1234567890123456789,0.1234567890123456789,-1.5,0]'],
  ['!!float 1.10', '1.10'],
  ['{ 01234: a, 1.10: b, null: c, __proto__: d }', '{"01234":"a","1.10":"b","null":"c","__proto__":"d"}'],
])('YAML keeps %s', (value, expected) => {
  expect(inputOf(withInput(value))).toBe(expected)
})

test('free text and commands may go on after a #, and names do not', () => {
  const text = (comment) => `name: shop # the file
jobs:
  - key: a # the first
    name: Order${comment}
    labels:
      - nightly # for the report
    schedule:
      every: 1h # or so
    target:
      command:
        agent: web-1 # the old one
        command: echo Order${comment}
        env:
          NOTE: Order${comment}
          KEY:
            fromEnv: KEY # from the vault
  - key: b
    schedule: { every: 1h } # likewise
    target:
      message:
        conversationId: room # ours
        text: Order${comment}`
  expect(problems(text(' # 12')).map((problem) => /^f:(\d+): .*quotes/.exec(problem)[1])).toEqual([
    '4',
    '12',
    '14',
    '22',
  ])
  expect(readJobsFile(text('  # a comment'), 'f').file).toEqual(readJobsFile(text(''), 'f').file)
  expect(problems(text('').replace('# ours', '# 12'))).toEqual([expect.stringMatching(/^f:21: .*quotes/)])
})

test('a setting that is a number or a fixed word may be spelled freely', () => {
  const text = job('schedule:', '  every: 1h #hourly', TARGET, 'maxRuns: 05 #few', 'policy: { jitterSeconds: 30.0 }')
  expect(readJobsFile(text, 'f').file.jobs[0]).toMatchObject({ maxRuns: 5, policy: { jitterSeconds: 30 } })
})

test('JSON keeps every number as it is written, and slashes in its text', () => {
  const value = '[1.10,1e3,-0,1234567890123456789,1e999,"a // b /* c"]'
  expect(inputOf(inJson(value))).toBe(value)
})

test.each(['{"a": 1, // one\n"b": 2}', '{"a": 1 // one\n}', '/* one */ 1', '["a",// one\n"b"]'])(
  'the comment in the JSON %j is named',
  (value) => {
    expect(problems(inJson(value))).toEqual([expect.stringMatching(/^f:2: JSON has no comments/)])
  },
)

test.each(['NaN', '-Infinity', 'None'])('%s in JSON does not become text', (value) => {
  expect(problems(inJson(value))).toEqual([`f:2: JSON has no ${value}. Write null, or put it in quotes.`])
})

test.each(['&a [*a]', '!!binary aGk=', '!!set { a: }'])('%s is no JSON value', (value) => {
  expect(problems(withInput(value))).toEqual([expect.stringMatching(/^f:7: /)])
})
