import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { promisify } from 'node:util'
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { stringifyJson } from '../../src/json.ts'
import { findProgram } from '../support/programs.ts'
import { outcomeOf, startReceiver, startSender } from './support.ts'

const curl = findProgram('curl')

/** Answers each request with `answer(socket)`, which writes the bytes itself. */
async function startRawReceiver(answer) {
  const server = createServer({ noDelay: true }, (socket) => {
    socket.on('error', () => {}).once('data', () => answer(socket))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return `http://127.0.0.1:${server.address().port}`
}

const OK = 'HTTP/1.1 200 OK\r\n'
const DONE = 'Content-Length: 4\r\n\r\ndone'
const CHUNKS = '\r\n\r\n4\r\ndone\r\n0\r\n\r\n'

const readable = Object.entries({
  '100 Continue first': `HTTP/1.1 100 Continue\r\n\r\n${OK}${DONE}`,
  'several interim replies': `HTTP/1.1 102 Processing\r\n\r\nHTTP/1.1 100 Continue\r\nA: b\r\n\r\n${OK}${DONE}`,
  '17 kB of headers': `${OK}Set-Cookie: ${'x'.repeat(17_000)}\r\n${DONE}`,
  '250 kB of headers': `${OK}${`Link: ${'x'.repeat(5000)}\r\n`.repeat(50)}${DONE}`,
  'bare line feeds': 'HTTP/1.1 200 OK\nContent-Length: 4\n\ndone',
  'no reason': `HTTP/1.1 200\r\n${DONE}`,
  'a folded header': `${OK}X-Note: one\r\n two\r\n${DONE}`,
  'a blank in a name': `${OK}X Powered By : me\r\n${DONE}`,
  'a control character in a value': `${OK}Content-Type: text/plain\x01\r\n${DONE}`,
  'its length twice': `${OK}Content-Length: 4\r\n${DONE}`,
  'a length beside chunks': `${OK}Content-Length: 99\r\nTransfer-Encoding: chunked${CHUNKS}`,
  'chunked twice': `${OK}Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n\r\n4\r\ndone\r\n0\r\n\r\n`,
  'padded chunk sizes': `${OK}Transfer-Encoding: chunked\r\n\r\n2  \r\ndo\r\n02 ;a=b\r\nne\r\n0 \r\n\r\n`,
  'chunks that end in line feeds': `${OK}Transfer-Encoding: chunked\n\n4\ndone\n0\n\n`,
  trailers: `${OK}Transfer-Encoding: chunked\r\n\r\n4\r\ndone\r\n0\r\nTime Taken: 1\r\n\r\n`,
  'bytes past its length': `${OK}${DONE} and more`,
  'no length': 'HTTP/1.0 200 OK\r\n\r\ndone',
})

describe('what curl reads is read', () => {
  test.skipIf(!curl).each(readable)('a reply with %s', async (_, reply) => {
    const url = await startRawReceiver((socket) => socket.end(reply))
    const { stdout } = await promisify(execFile)(curl, ['-q', '--noproxy', '*', '-fsS', '-d', '{}', url])
    expect(stdout).toBe('done')
    expect(await startSender().send(url)).toMatchObject({ kind: 'success', output: 'done' })
  })

  test('a 204 that gives a length', async () => {
    const url = await startRawReceiver((socket) => socket.end('HTTP/1.1 204 No Content\r\nContent-Length: 4\r\n\r\n'))
    expect(await startSender().send(url)).toMatchObject({ kind: 'success', output: null })
  })

  test('however the network splits it', async () => {
    let parts = []
    const url = await startRawReceiver((socket) =>
      socket.write(parts[0], () => setTimeout(() => socket.end(parts[1]), 2)),
    )
    const replies = fc.constantFrom(...readable.map(([, reply]) => reply))
    const property = fc.asyncProperty(replies, fc.integer({ min: 1, max: 70 }), async (reply, at) => {
      parts = [reply.slice(0, at), reply.slice(at)]
      expect(await startSender().send(url)).toMatchObject({ kind: 'success', output: 'done' })
    })
    await fc.assert(property, { seed: 1, numRuns: 100 })
  })

  test('on a connection that is used again', async () => {
    const { url, sockets } = await startReceiver((response) => response.writeContinue(() => response.end('done')))
    const { send } = startSender()
    for (let round = 0; round < 3; round++) expect(await send(url)).toMatchObject({ kind: 'success', output: 'done' })
    expect(sockets).toHaveLength(1)
  })
})

test.each(
  Object.entries({
    'is not HTTP': 'hush\r\n\r\n',
    'ends within its headers': `${OK}X-Hush: hu`,
    'has headers past all bounds': `${OK}${`Link: ${'x'.repeat(5000)}\r\n`.repeat(100)}${DONE}`,
    'gives two lengths': `${OK}Content-Length: 2\r\n${DONE}`,
    'is shorter than its length': `${OK}Content-Length: 9\r\n\r\nhush`,
    'lacks its last chunk': `${OK}Transfer-Encoding: chunked\r\n\r\n4\r\nhush\r\n`,
    'has a broken chunk': `${OK}Transfer-Encoding: chunked\r\n\r\nhush\r\n`,
    'switches protocols': 'HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: hush\r\n\r\n',
  }),
)('the outcome is unknown if the reply %s', async (_, reply) => {
  const attempt = await startSender().send(await startRawReceiver((socket) => socket.end(reply)))
  expect(attempt).toMatchObject({ kind: 'unknown', error: expect.not.stringContaining('hush') })
})

test('a reply without a length that ends in a reset is cut off', async () => {
  const url = await startRawReceiver((socket) =>
    socket.write('HTTP/1.0 200 OK\r\n\r\nhalf', () => setTimeout(() => socket.resetAndDestroy(), 100)),
  )
  expect(await startSender().send(url)).toMatchObject({ kind: 'unknown', output: 'half' })
})

const answering = (headers, body) => (response) => response.writeHead(200, headers).end(body)

describe('an encoded reply', () => {
  const json = '{"city":"Zürich"}'

  test.each([
    ['gzip', gzipSync(json)],
    ['X-GZIP', gzipSync(json)],
    ['deflate', deflateSync(json)],
    ['deflate', deflateRawSync(json)],
    ['br', brotliCompressSync(json)],
    ['gzip, br', brotliCompressSync(gzipSync(json))],
    ['identity', json],
    ['UTF-8', json],
  ])('in %s is decoded', async (encoding, body) => {
    expect((await outcomeOf(answering({ 'content-encoding': encoding }, body))).output).toEqual({ city: 'Zürich' })
  })

  test.each([
    ['is long', gzipSync('x'.repeat(100_000)), 'success', 'x'.repeat(16_384), 'first 16 KiB'],
    ['expands without measure', gzipSync(Buffer.alloc(10_000_000)), 'success', null, 'too large'],
    ['is not what it declares', 'plain words', 'success', null, 'could not be decoded'],
    ['stops short', gzipSync(json).subarray(0, 20), 'unknown', null, 'cut off'],
  ])('that %s says so', async (_, body, kind, output, note) => {
    const attempt = await outcomeOf(answering({ 'content-encoding': 'gzip' }, body))
    expect(attempt).toMatchObject({ kind, output })
    expect(attempt.summary ?? attempt.error).toContain(note)
  })

  test.each([
    ['ISO-8859-1', Buffer.from('Grüße', 'latin1'), 'Grüße'],
    ['"windows-1252"', Buffer.from([0x80, 0x35]), '€5'],
    ['Shift_JIS', Buffer.from([0x93, 0xfa, 0x96, 0x7b]), '日本'],
    ['utf-16', Buffer.from('\uFEFF{"a":"ü"}', 'utf16le'), { a: 'ü' }],
    ['UTF-16', Buffer.from('\uFEFF{"a":"ü"}', 'utf16le').swap16(), { a: 'ü' }],
    ['utf8mb4', 'Grüße', 'Grüße'],
  ])('with charset=%s is decoded', async (charset, body, output) => {
    const attempt = await outcomeOf(answering({ 'content-type': `text/plain; charset=${charset}` }, body))
    expect(attempt.output).toEqual(output)
  })
})

describe('no JSON changes silently', () => {
  test('numbers keep their digits', async () => {
    const json = '{"id":1234567890123456789,"rates":[1.10,1e999,0.1234567890123456789]}'
    expect(stringifyJson((await outcomeOf(answering({}, json))).output)).toBe(json)
  })

  test.each([
    [JSON.stringify(['x'.repeat(20_000)]), 'first 16 KiB'],
    ['["\\u0000"]', 'U+FFFD'],
    [`${'['.repeat(40)}${']'.repeat(40)}`, 'as text'],
  ])('the summary says what became of reply %#', async (json, note) => {
    expect((await outcomeOf(answering({}, json))).summary).toContain(note)
  })
})
