import { afterEach, describe, expect, test, vi } from 'vitest'
import { startReceiver, startSender } from './support.ts'

afterEach(() => vi.useRealTimers())

const until = (condition) => vi.waitUntil(condition, { timeout: 20_000, interval: 5 })
const allClosed = (sockets) => until(() => sockets.every((socket) => socket.destroyed))

describe('a try without a status', () => {
  test('times out if the receiver hangs, and hangs up', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
    const { url, sockets, requests } = await startReceiver(() => vi.advanceTimersByTime(60_000))
    expect(await startSender().send(url)).toEqual({ kind: 'timeout', error: `No reply from ${url} within 60 s` })
    await allClosed(sockets)
    expect(requests).toHaveLength(1)
  })

  test('is a retry if the time ran out before it connected', async () => {
    const { send } = startSender([], () => new Promise(() => {}))
    expect(await send('http://slow.test', { timeoutMs: 10 })).toEqual({
      kind: 'retry',
      error: 'Could not connect to http://slow.test within 0.01 s',
    })
  })

  test('is a retry if nothing listens', async () => {
    const { url, stop } = await startReceiver()
    await stop()
    expect(await startSender().send(url)).toEqual({
      kind: 'retry',
      error: `Could not connect to ${url} (ECONNREFUSED)`,
    })
  })

  test('is a retry if the receiver does not speak TLS', async () => {
    const { port } = await startReceiver()
    expect(await startSender().send(`https://127.0.0.1:${port}`)).toMatchObject({ kind: 'retry' })
  })

  test.each([
    ['reset', (socket) => socket.resetAndDestroy()],
    ['closed', (socket) => socket.end()],
  ])('is a retry, and is not resent, if a reused connection is %s', async (_, spoil) => {
    const { url, requests } = await startReceiver((response, request) =>
      request.url === '/spoil' ? spoil(request.socket) : response.end(),
    )
    const { send } = startSender()
    await send(url)
    expect(await send(`${url}/spoil`, { method: 'GET' })).toMatchObject({ kind: 'retry' })
    expect(await send(url)).toMatchObject({ kind: 'success' })
    expect(requests.map((request) => request.url)).toEqual(['/', '/spoil', '/'])
  })
})

describe('a body that does not end', () => {
  const pour = (response) => response.write('x'.repeat(100_000), (error) => error || pour(response))

  test.each([
    ['hangs', 200, (response) => response.write('x'), 'timeout'],
    ['pours', 200, pour, 'timeout'],
    ['hangs', 503, (response) => response.write('x'), 'retry'],
    ['is cut off', 200, (response) => response.write('x', () => response.socket.end()), 'unknown'],
    ['is cut off', 404, (response) => response.write('x', () => response.socket.end()), 'failed'],
  ])('but %s after a %i is no success', async (_, status, goOn, kind) => {
    const { url, sockets } = await startReceiver((response) => goOn(response.writeHead(status)))
    const attempt = await startSender().send(url, { timeoutMs: 1500 })
    expect(attempt).toMatchObject({ kind, output: expect.stringMatching(/^x{1,16384}$/) })
    await allClosed(sockets)
  })
})

describe('stopping', () => {
  test('a try that is aborted at once sends nothing', async () => {
    const { url, requests } = await startReceiver()
    const { start, send } = startSender()
    await send(url)
    for (const sending of [start(`${url}/reused`), start(`${url}/new`)]) {
      sending.abort()
      expect(await sending.outcome).toMatchObject({ kind: 'retry' })
    }
    await send(url)
    expect(requests.map((request) => request.url)).toEqual(['/', '/'])
  })

  test('aborting a try that has ended leaves the next one on its connection alone', async () => {
    const { url } = await startReceiver()
    const { start } = startSender()
    const first = start(url)
    await first.outcome
    const second = start(url)
    first.abort()
    expect(await second.outcome).toMatchObject({ kind: 'success' })
  })

  test('closing ends open tries and connections, and sends no more', async () => {
    const { url, requests, sockets } = await startReceiver(() => {})
    const { send, close } = startSender(['127.0.0.1'], () => new Promise(() => {}))
    const open = [send(url), send('http://slow.test')]
    await until(() => requests.length === 1)
    await close()
    for (const attempt of await Promise.all([...open, send(url)])) expect(attempt.kind).toBe('retry')
    await allClosed(sockets)
    expect(requests).toHaveLength(1)
  })
})

describe('connections', () => {
  test('300 tries at one origin are all open at once, and the next 300 reuse their connections', async () => {
    const waiting = []
    const { url, sockets } = await startReceiver((response) => {
      if (waiting.push(response) === 300) for (const each of waiting.splice(0)) each.end()
    })
    const { send } = startSender()
    for (let round = 0; round < 2; round++) {
      const attempts = await Promise.all(Array.from({ length: 300 }, () => send(url)))
      expect(attempts.filter(({ kind }) => kind === 'success')).toHaveLength(300)
    }
    expect(sockets).toHaveLength(300)
  }, 30_000)

  test('last tries leave no connection open', async () => {
    const { url, sockets } = await startReceiver()
    const { send } = startSender()
    for (let index = 0; index < 5; index++) await send(url, { isLastTry: true })
    expect(sockets).toHaveLength(5)
    await allClosed(sockets)
  })

  test('a receiver that closes after each reply gets each request once', async () => {
    const { url, requests } = await startReceiver((response) => response.setHeader('connection', 'close').end())
    const { send } = startSender()
    for (let index = 0; index < 20; index++) expect(await send(url)).toMatchObject({ kind: 'success' })
    expect(requests).toHaveLength(20)
  })
})
