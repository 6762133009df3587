import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { parseSettings } from '../../src/config.ts'
import { findProgram } from '../support/programs.ts'
import { startProxy } from '../support/receiver.ts'
import { startProgram, startReceiver, startSender, startSenderWith } from './support.ts'

const tinyproxy = findProgram('tinyproxy')

/** Takes every name for a public one at 127.0.0.1, so that a real proxy has somewhere to go on this machine. */
const loopbackAsPublic = { resolve: async () => ['127.0.0.1'], resolveForProxy: async () => ['127.0.0.1'] }

const unknownName = () => Promise.reject(Object.assign(new Error('no such name'), { code: 'ENOTFOUND' }))

describe.skipIf(!tinyproxy)('through tinyproxy', () => {
  async function startTinyproxy() {
    const { port, directory } = await startProgram(tinyproxy, (port) => ({
      files: { conf: `Port ${port}\nListen 127.0.0.1\nBasicAuth user hush-hush\nLogFile "log"\nLogLevel Connect\n` },
      args: ['-d', '-c', 'conf'],
    }))
    const tunnels = () => readFileSync(join(directory, 'log'), 'utf8').match(/CONNECT \S+:\d+/g)
    return { address: `127.0.0.1:${port}`, tunnels }
  }

  test('plain HTTP goes to the address that the guard saw, under its own name, in a tunnel that is kept', async () => {
    const [{ address, tunnels }, { port, requests }] = [await startTinyproxy(), await startReceiver()]
    const { send } = startSenderWith(loopbackAsPublic, { httpProxy: `http://user:hush%2Dhush@${address}` })
    for (const path of ['/a', '/b']) expect((await send(`http://hook.test:${port}${path}`)).kind).toBe('success')
    expect(tunnels()).toEqual([`CONNECT 127.0.0.1:${port}`])
    expect(requests[1]).toMatchObject({ url: '/b', headers: { host: `hook.test:${port}` } })
    expect(requests[1].headers).not.toHaveProperty('proxy-authorization')
  })

  test('a wrong password is a retry that names the proxy, and not the password', async () => {
    const [{ address }, { url, requests }] = [await startTinyproxy(), await startReceiver()]
    expect(await startSenderWith(loopbackAsPublic, { httpProxy: `http://user:hush@${address}` }).send(url)).toEqual({
      kind: 'retry',
      error: expect.stringMatching(/^Could not connect to [\w:/.]+ \(the proxy answered HTTP 40[17]\)$/),
    })
    expect(requests).toEqual([])
  })
})

test('a proxy that is down is named as the cause', async () => {
  const { port, stop } = await startReceiver()
  await stop()
  const { send } = startSender([], unknownName, { httpsProxy: `http://user:hush@127.0.0.1:${port}` })
  expect(await send('https://hook.test')).toEqual({
    kind: 'retry',
    error: 'Could not connect to https://hook.test (the proxy gave no tunnel: ECONNREFUSED)',
  })
})

test('a try that times out hangs up on a silent proxy', async () => {
  const proxy = await startProxy(() => {})
  const { send } = startSender([], unknownName, { httpsProxy: proxy.url })
  expect(await send('https://hook.test', { timeoutMs: 1000 })).toMatchObject({ kind: 'retry' })
  await expect.poll(() => proxy.tunnels.map(({ socket }) => socket.readableEnded)).toEqual([true])
})

describe('the guard', () => {
  test.each([
    ['a private address', 'http://127.0.0.1:1', unknownName, 'unavailable'],
    ['a name with a private address', 'https://hook.test:1', async () => ['127.0.0.1'], 'unavailable'],
    ['a local name that only the proxy could look up', 'https://wiki', unknownName, 'retry'],
    ['an internal name that only the proxy could look up', 'https://wiki.internal.', unknownName, 'retry'],
    ['plain HTTP to a name that only the proxy could look up', 'http://hook.test', unknownName, 'retry'],
  ])('keeps %s from the proxy', async (_, url, lookup, kind) => {
    const proxy = await startProxy()
    const { send } = startSender([], lookup, { httpProxy: proxy.url, httpsProxy: proxy.url })
    expect(await send(url)).toMatchObject({ kind })
    expect(proxy.tunnels).toEqual([])
  })

  test.each(['hook.test', '127.0.0.0/8'])('reaches directly what it allows as %s', async (entry) => {
    const [proxy, { port }] = [await startProxy(), await startReceiver()]
    const { send } = startSender([entry], async () => ['127.0.0.1'], { httpProxy: proxy.url })
    expect(await send(`http://hook.test:${port}`)).toMatchObject({ kind: 'success' })
    expect(proxy.tunnels).toEqual([])
  })
})

test.each([
  ['*', 'a.hook.test', true],
  ['other.test, HOOK.test', 'hook.test', true],
  ['other.test hook.test', 'a.hook.test.', true],
  ['.hook.test', 'hook.test', true],
  ['*.hook.test', 'a.hook.test', true],
  ['hook.test:1', 'hook.test', true],
  ['127.0.0.0/8', '127.0.0.1', true],
  ['::1', '[::1]', true],
  ['[::1]:1', '[::1]', true],
  ['hook.test:2', 'hook.test', false],
  ['hook.test', 'webhook.test', false],
  ['<local>,,0.0.1', '127.0.0.1', false],
])('NO_PROXY=%s lets %s pass the proxy by: %s', async (list, host, isDirect) => {
  const proxy = await startProxy()
  const settings = parseSettings({ httpProxy: proxy.url.replace('http://', ''), noProxy: list })
  const guard = { ...loopbackAsPublic, resolve: unknownName }
  await startSenderWith(guard, settings).send(`http://${host}:1`)
  expect(proxy.tunnels).toHaveLength(isDirect ? 0 : 1)
})

test.each(['socks5://user:hush@127.0.0.1:1080', 'http://user:hush@', 'user:1#hush@127.0.0.1'])(
  'the proxy %s is refused, unquoted',
  (value) => {
    expect(() => parseSettings({ httpsProxy: value })).toThrow(/^(?!.*hush).*\bHTTPS_PROXY.*http:\/\//)
  },
)
