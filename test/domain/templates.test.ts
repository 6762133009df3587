import fc from 'fast-check'
import { expect, test } from 'vitest'
import { checkTemplates, fillTarget } from '../../src/domain/template/index.ts'
import { parseJson, stringifyJson } from '../../src/json.ts'

const hook = (more) => ({ kind: 'WEBHOOK', url: 'https://a.test/', headers: [], payload: null, body: null, ...more })
const command = (more) => ({ kind: 'COMMAND', agentId: 'a', command: 'true', stdin: null, env: [], ...more })
const message = (text) => ({ kind: 'MESSAGE', conversationId: 'room', text })
const typed = (value, body) => hook({ body, headers: [{ name: 'Content-Type', value }] })
const STEP = { of: 'step', after: ['first', 'two words'] }
const JOB = { of: 'job', repeats: true, hasResult: true }

const daily = { kind: 'cron', expression: '30 0 * * *', timezone: 'Europe/Berlin', startAt: null, endAt: null }

function fill(target, input, { schedule = daily, at = '2030-04-01T22:30:00Z', steps = [] } = {}) {
  checkTemplates(target, STEP)
  const job = { schedule, except: null }
  const fire = { id: 'fire_1', deliveryId: null, scheduledFor: new Date(at) }
  return fillTarget({ job, source: job, fire, run: { input }, steps, step: { templates: true, number: 2 } }, target)
}

function refusal(target, setting = STEP) {
  try {
    checkTemplates(target, setting)
  } catch (error) {
    return error.message
  }
}

const awkward = fc.constantFrom(...'"\\\'&=?#/%+.<>@: \n\r\t{}é🔥', '..', '{{ fire.id }}', '%2e', '$&', ']]>')
const anyText = fc.oneof(fc.string({ unit: awkward }), fc.string({ unit: 'grapheme' }))
const anyJson = fc.json({ maxDepth: 3 }).map((json) => JSON.parse(JSON.stringify(JSON.parse(json))))
const holds = (...property) => fc.assert(fc.property(...property), { seed: 16, numRuns: 300 })

test('any value reads back from a JSON body, a payload and a JSON input, and nothing else changes', () => {
  const json = '{"a\\"": "<{{ input.text }}>\\\\", "b": {{input.value}}, "c": [{{ input.text }}]}'
  holds(anyText, anyJson, (text, value) => {
    const expected = { 'a"': `<${text}>\\`, b: value, c: [text] }
    const filled = (target) => fill(target, { text, value }).target
    expect(JSON.parse(filled(hook({ body: json })).body)).toEqual(expected)
    expect(JSON.parse(filled(typed('application/vnd.api+json', json)).body)).toEqual(expected)
    expect(JSON.parse(filled(command({ stdin: json })).stdin)).toEqual(expected)
    const payload = { 'a"': '<{{ input.text }}>\\', b: '{{ input.value }}', c: ['{{ input.text }}'] }
    expect(filled(hook({ payload })).payload).toEqual(expected)
  })
})

test('any value reads back from JSON that stands in a field, a query, a string, a variable or a header', () => {
  const json = '{"text": "a=b? {{ input.text }}", "value": {{ input.value }}}'
  const encoded = json.replace(
    /(\{\{ [\w.]+ \}\})|./g,
    (all, tag) => tag ?? encodeURIComponent(all).replace('%20', '+'),
  )
  holds(anyText, anyJson, (text, value) => {
    const filled = (target) => fill(target, { text, value }).target
    const texts = [json, encoded].flatMap((written) => [
      new URLSearchParams(filled(hook({ body: `a={{ input.text }}&payload=${written}&b=1` })).body).get('payload'),
      new URL(filled(hook({ url: `https://a.test/a=b&c?q=${written}` })).url).searchParams.get('q'),
    ])
    texts.push(
      JSON.parse(filled(hook({ body: JSON.stringify({ '\\': '"', inner: json }) })).body).inner,
      filled(hook({ payload: { inner: json } })).payload.inner,
      filled(typed('text/plain', json)).body,
      filled(command({ env: [{ name: 'A', value: json }] })).env[0].value,
    )
    for (const each of texts) expect(JSON.parse(each)).toEqual({ text: `a=b? ${text}`, value })
  })
  const inHeader = hook({ headers: [{ name: 'Arg', value: '{"path": "{{ input }}"}' }] })
  expect(fill(inHeader, '"\n').target.headers[0].value).toBe('{"path": "\\"\\n"}')
  expect(fill(hook({ body: 'subject=[{{ input }}]' }), 'a').target.body).toBe('subject=[a]')
  expect(refusal(hook({ body: '{"n": -{{ input.n }}, "text": "{{ input.text }}"}' }))).toContain('not valid JSON')
})

test('a value in CDATA is neither taken for markup nor left escaped', () => {
  const { body } = fill(typed('text/xml', '<a><![CDATA[<{{ input }}]]>{{ input }}</a>'), '&]]>').target
  expect(body).toBe('<a><![CDATA[<]]>&#38;]]&#62;<![CDATA[]]>&#38;]]&#62;</a>')
})

test('any text reads back from a form, a query, XML, a variable and a message', () => {
  holds(anyText, (text) => {
    const filled = (target) => fill(target, text).target
    const fields = [
      ['a', text],
      ['b', '1'],
    ]
    expect([...new URLSearchParams(filled(hook({ body: 'a={{ input }}&b=1' })).body)]).toEqual(fields)
    expect([...new URL(filled(hook({ url: 'https://a.test?a={{ input }}&b=1' })).url).searchParams]).toEqual(fields)
    const [, escaped] = /^<a b="([^<>"']*)"\/>$/.exec(filled(typed('text/xml', '<a b="{{ input }}"/>')).body)
    expect(escaped.replace(/&(#(\d+);)?/g, (_, __, code) => String.fromCharCode(code))).toBe(text)
    expect(filled(command({ env: [{ name: 'A', value: '{{ input }}' }] })).env).toEqual([{ name: 'A', value: text }])
    expect(filled(message('<{{ input }}>')).text).toBe(`<${text}>`)
  })
})

test('a value is one segment of a path or one line of a header, or else nothing is sent', () => {
  holds(anyText, (text) => {
    const inPath = fill(hook({ url: 'https://a.test/x/{{ input }}/y?z' }), text)
    if (['', '.', '..'].includes(text)) expect(inPath.unfilled.reason).toBe('INVALID_INPUT')
    else {
      const { origin, pathname, search, hash } = new URL(inPath.target.url)
      expect([origin, search, hash]).toEqual(['https://a.test', '?z', ''])
      expect(pathname.split('/').map(decodeURIComponent)).toEqual(['', 'x', text, 'y'])
    }
    const inHeader = fill(hook({ headers: [{ name: 'A', value: '{{ input }}' }] }), text)
    if (/[^\t -~]/.test(text)) expect(inHeader.unfilled.summary).toContain('{{ input }} is not printable ASCII')
    else expect(inHeader.target.headers).toEqual([{ name: 'A', value: text }])
  })
})

test('no URL that is accepted lets a value change its origin', () => {
  const piece = fc.constantFrom('a.test', '/', '\\', '?', '#', '@', ':', '80', '.', '{{input}}', '{{input}}')
  let accepted = 0
  holds(fc.array(piece, { maxLength: 6 }), fc.constantFrom('b.test', '@b.test', '1'), (pieces, value) => {
    for (const start of ['https://', 'https://a.test']) {
      const url = start + pieces.join('')
      if (!URL.canParse(url) || !url.includes('{{') || refusal(hook({ url }))) continue
      accepted++
      expect(new URL(fill(hook({ url }), value).target.url).origin).toBe(new URL(url).origin)
    }
  })
  expect(accepted).toBeGreaterThan(10)
})

test('a body keeps the type of its template, long numbers keep their digits, and braces can be written', () => {
  expect(fill(hook({ body: 'Done: {{ input }}' }), 'a=b').target.headers[0].value).toBe('text/plain; charset=utf-8')
  const input = parseJson('{"id":12345678901234567890}')
  const { target } = fill(hook({ url: 'https://a.test/{{ input.id }}', payload: ['{{ input }}'] }), input)
  expect(target.url + stringifyJson(target.payload)).toBe(
    'https://a.test/12345678901234567890[{"id":12345678901234567890}]',
  )
  expect(fill(message("{{ '{{' }} fire.id }} {{input}}|"), null).target.text).toBe('{{ fire.id }} |')
  expect(fill(command({ command: "docker ps --format '{{.Names}} {{json .}}'" })).target.command).toContain(
    '{{.Names}}',
  )
})

test.each([
  [daily, '2030-04-01T22:30:00Z', '2030-04-02 2030-04-01 2030-03-31T22:30:00.000Z'],
  // The clocks went forward in between.
  [daily, '2030-03-31T22:30:00Z', '2030-04-01 2030-03-31 2030-03-30T23:30:00.000Z'],
  [
    { ...daily, startAt: Date.UTC(2030, 3, 1) },
    '2030-04-01T22:30:00Z',
    '2030-04-02 2030-04-01 2030-03-31T22:30:00.000Z',
  ],
  [{ ...daily, expression: '0 0 29 2 *' }, '2032-02-28T23:00:00Z', '2032-02-29 2028-02-29 2028-02-28T23:00:00.000Z'],
  [{ ...daily, expression: '* * * * * *' }, '2030-04-01T22:00:00Z', '2030-04-02 2030-04-01 2030-04-01T21:59:59.000Z'],
  [
    { kind: 'interval', everySeconds: 5400, startAt: Date.UTC(2030, 3, 1, 0, 7), endAt: null },
    '2030-04-01T00:07:00Z',
    '2030-04-01 2030-03-31 2030-03-31T22:37:00.000Z',
  ],
])('dates are those of the zone, and even a first fire has a previous occurrence: %j', (schedule, at, text) => {
  const template = message('{{ fire.date }} {{ previous.date }} {{ previous.scheduledFor }}')
  expect(fill(template, null, { schedule, at }).target.text).toBe(text)
})

test('a path finds only what the value itself holds, and a missing one is named', () => {
  const steps = [
    { name: 'two words', result: { status: 'SUCCESS', output: { rows: [{ 'a.b': 7 }], text: 'abc' } } },
    { name: 'first', result: null },
  ]
  const at = (path) => fill(message(`{{ steps${path} }}`), null, { steps })
  expect(at("['two words'].output.rows[0]['a.b']").target.text).toBe('7')
  expect(at("['two words'].status").target.text).toBe('SUCCESS')
  for (const path of ['.rows.length', '.rows[1]', '.constructor', '.__proto__', '.text[0]', '.text.length']) {
    expect(at(`['two words'].output${path}`).unfilled).toMatchObject({
      reason: 'INVALID_INPUT',
      summary: `{{ steps['two words'].output${path} }} has no value`,
    })
  }
  expect(at('.first.output').unfilled.summary).toBe('{{ steps.first.output }} has no value')
  expect(fill(message('{{ input }}'.repeat(3)), 'x'.repeat(200_000)).unfilled.summary).toContain('more than 512 KiB')
})

test.each([
  [message('{{ fire.day }}'), STEP, 'text has {{ fire.day }}, which is unknown. Choose from fire.id,'],
  [message('{{ steps.later.output }}'), STEP, 'names no step that this one comes after'],
  [message('{{ steps.first }}'), STEP, 'is unknown'],
  [message('{{ input }}'), JOB, "only a workflow's steps have"],
  [message('{{ previousResult.output }}'), STEP, 'neither a workflow nor its steps have'],
  [message('{{ previous.date }}'), { ...JOB, repeats: false }, 'a job that runs once'],
  [message('{{ fire.date | upper }}'), JOB, 'no path'],
  [message('{{ fire.date }'), JOB, 'begins no reference'],
  [message('{{{ fire.date }}}'), JOB, 'begins no reference'],
  [message('{{fire.id}}'.repeat(101)), JOB, '100 references at most'],
  [message('{'.repeat(100_000)), JOB, 'begins no reference'],
  [{ ...message('hi'), conversationId: '{{ fire.date }}' }, JOB, 'conversationId takes no references'],
  [command({ command: 'dump {{ fire.date }}' }), JOB, 'Put it in env or stdin'],
  [command({ env: [{ name: 'BASH_ENV', value: '{{ input }}' }] }), STEP, 'no references under this name'],
  [command({ env: [{ name: 'KEY', value: 'a{{secret}}b' }] }), JOB, 'env has a reference, which is unknown'],
  [hook({ payload: { '{{ fire.id }}': 1 } }), JOB, 'in its keys'],
  [hook({ url: 'https://{{input}}.a.test/' }), STEP, 'only in its path and query'],
  [hook({ url: 'https://a.test{{input}}' }), STEP, 'only in its path and query'],
  [hook({ url: 'https://a.test/%2{{input}}' }), STEP, 'inside a percent escape'],
  [typed('application/json', '{"a": "\\{{ input }}"}'), STEP, 'not valid JSON'],
  [typed('text/csv', 'a,{{ input }}'), STEP, 'cannot be escaped'],
  [typed('{{ input }}', 'a'), STEP, 'no references under this name'],
])('what could never be filled in, or not safely, is refused: %#', (target, setting, words) => {
  expect(refusal(target, setting)).toContain(words)
})
