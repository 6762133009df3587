import { Webhook } from 'standardwebhooks'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { checkHeader } from '../../src/targets/webhook/headers.ts'
import { newSigningSecret } from '../../src/targets/webhook/signature.ts'
import { outcomeOf, secret, startReceiver, startSender } from './support.ts'

afterEach(() => vi.useRealTimers())

describe('the request', () => {
  test('verifies as a Standard Webhook under each secret, and under no other', async () => {
    const { url, requests } = await startReceiver()
    const secrets = [secret, newSigningSecret()]
    await startSender().send(`${url}/hook?a=1#part`, { secrets })
    const [{ body, headers, ...line }] = requests
    expect(line).toEqual({ method: 'POST', url: '/hook?a=1' })
    expect(headers).toMatchObject({ 'webhook-id': 'fire_1', 'content-type': 'application/json' })
    for (const each of secrets) expect(new Webhook(each).verify(body, headers)).toEqual({ greeting: 'héllo 🔥' })
    expect(() => new Webhook(newSigningSecret()).verify(body, headers)).toThrow()
  })

  test.each(['GET', 'HEAD'])('%s sends and signs an empty body', async (method) => {
    const { url, requests } = await startReceiver()
    expect(await startSender().send(url, { method })).toMatchObject({ kind: 'success', output: null })
    const [{ body, headers }] = requests
    expect(body).toBe('')
    const signedAt = new Date(headers['webhook-timestamp'] * 1000)
    expect(headers['webhook-signature']).toBe(new Webhook(secret).sign('fire_1', signedAt, ''))
  })

  test('turns credentials in the URL into Basic authorization', async () => {
    const { port, requests } = await startReceiver()
    await startSender().send(`http://us%40er:p%C3%A4ss%@127.0.0.1:${port}`)
    expect(requests[0].headers.authorization).toBe(`Basic ${Buffer.from('us@er:päss%').toString('base64')}`)
  })

  test("lets the user's headers replace the defaults", async () => {
    const { port, requests } = await startReceiver()
    const given = { Authorization: 'Bearer t', 'Content-Type': 'text/plain', 'User-Agent': 'mine' }
    const headers = Object.entries(given).map(([name, value]) => ({ name, value }))
    await startSender().send(`http://a:b@127.0.0.1:${port}`, { headers })
    for (const { name, value } of headers) expect(requests[0].headers[name.toLowerCase()]).toBe(value)
  })

  test.each([
    { url: 'ftp://127.0.0.1/' },
    { url: 'no url' },
    { method: 'NOT ONE' },
    { headers: [{ name: 'x-key', value: 'a\r\nb: c' }] },
  ])('is invalid, and is not sent, with %j', async (changes) => {
    const { url, sockets } = await startReceiver()
    expect(await startSender().send(url, changes)).toMatchObject({ kind: 'invalid' })
    expect(sockets).toEqual([])
  })
})

describe('checkHeader', () => {
  test('accepts ordinary headers', () => {
    expect(checkHeader('Authorization', 'Bearer a.b-c/d=')).toBeNull()
    expect(checkHeader('X_Empty', '')).toBeNull()
  })

  test.each([
    ['Host', 'hush', 'reserved'],
    ['Content-Length', 'hush', 'reserved'],
    ['Webhook-Signature', 'hush', 'reserved'],
    ['connection', 'hush', 'reserved'],
    ['', 'hush', 'header name'],
    ['X-Key: hush', '', 'header name'],
    ['X-Key', 'hush\n', 'line break'],
    ['X-Key', 'hush\0', 'ASCII'],
    ['X-Key', 'hush€', 'ASCII'],
  ])('refuses %j: %j without quoting the value', (name, value, cause) => {
    expect(checkHeader(name, value)).toContain(cause)
    expect(checkHeader(name, value)).not.toContain('hush')
  })
})

describe('the status', () => {
  const kinds = {
    success: [200, 202, 299],
    retry: [408, 429, 500, 503],
    timeout: [504, 524],
    failed: [304, 400, 404, 410],
  }
  const statuses = Object.entries(kinds).flatMap(([kind, codes]) => codes.map((status) => [status, kind]))

  test.each(statuses)('%i is %s, and is reported without content', async (status, kind) => {
    const { url, port } = await startReceiver((response) => response.writeHead(status, 'hush').end('hush'))
    const attempt = await startSender().send(`http://hush:hush@127.0.0.1:${port}/hush?hush`)
    expect(attempt.kind).toBe(kind)
    expect(attempt.summary ?? attempt.error).toContain(`HTTP ${status} from ${url}`)
    expect(attempt.summary ?? attempt.error).not.toContain('hush')
  })

  test('of a redirect fails, and the redirect is not followed', async () => {
    const { url, requests } = await startReceiver((response) => response.writeHead(307, { location: '/next' }).end())
    expect(await startSender().send(url)).toMatchObject({
      kind: 'redirected',
      error: expect.not.stringContaining('/next'),
      detail: 'Location: /next',
    })
    expect(requests).toHaveLength(1)
  })

  test('of early hints decides nothing', async () => {
    const attempt = await outcomeOf((response) =>
      response.writeEarlyHints({ link: '</a.css>; rel=preload' }, () => response.destroy()),
    )
    expect(attempt.kind).toBe('retry')
  })

  test.each([
    ['7', 7000],
    ['0', 0],
    ['86400', 300_000],
    ['Fri, 15 Jan 2027 10:00:30 GMT', 30_000],
    ['Friday, 15-Jan-27 10:00:30 GMT', 30_000],
    ['Fri Jan 15 10:00:30 2027', 30_000],
    ['Fri, 15 Jan 2027 09:00:00 GMT', 0],
    ['-5', undefined],
    ['soon', undefined],
  ])('with Retry-After: %s asks to wait %s ms', async (header, expected) => {
    vi.useFakeTimers({ toFake: ['Date'], now: Date.parse('2027-01-15T10:00:00Z') })
    const attempt = await outcomeOf((response) => response.writeHead(429, { 'retry-after': header }).end())
    expect([attempt.kind, attempt.retryAfterMs]).toEqual(['retry', expected])
  })
})

describe('the output', () => {
  const deep = `${'['.repeat(5000)}${']'.repeat(5000)}`
  const exactly16KiB = JSON.stringify('x'.repeat(16_382))

  test.each([
    ['nothing', '', null],
    ['text', 'OK', 'OK'],
    ['JSON', ' {"a":[1,null]}\n', { a: [1, null] }],
    ['JSON after a byte order mark', '\uFEFF{"a":1}', { a: 1 }],
    ['broken JSON', '{"a":', '{"a":'],
    ['bytes that are not text', Buffer.from([97, 0, 255]), 'a\uFFFD\uFFFD'],
    ['escapes that PostgreSQL refuses', '{"\\u0000":["\\ud800","\\ud83d\\udd25"]}', { '\uFFFD': ['\uFFFD', '🔥'] }],
    ['deep nesting', deep, deep],
    ['JSON of exactly 16 KiB', exactly16KiB, JSON.parse(exactly16KiB)],
    ['JSON whose start would parse', `1${' '.repeat(20_000)}`, `1${' '.repeat(16_383)}`],
    ['a character across the limit', '€'.repeat(6000), '€'.repeat(5461)],
  ])('of %s is fit to store', async (_, body, output) => {
    expect(await outcomeOf((response) => response.end(body))).toEqual({
      kind: 'success',
      summary: expect.any(String),
      output,
    })
  })

  test('is kept for a refusal', async () => {
    const attempt = await outcomeOf((response) => response.writeHead(422).end('{"error":"no"}'))
    expect(attempt).toMatchObject({ kind: 'failed', output: { error: 'no' } })
  })
})
