import { afterEach, describe, expect, test, vi } from 'vitest'
import { checkAllowEntry } from '../../src/targets/webhook/allow-list.ts'
import { createAddressGuard } from '../../src/targets/webhook/guard.ts'
import { shareLookups } from '../../src/targets/webhook/resolver.ts'
import { startReceiver, startSender } from './support.ts'

afterEach(() => vi.useRealTimers())

const REFUSAL = expect.stringContaining('CRONFIRE_WEBHOOK_ALLOW')
const resolvingTo = (address, allow = []) =>
  createAddressGuard(allow, async () => [address]).checkUrl('https://hook.test/')

// Checking a URL connects to nothing.
describe('at creation', () => {
  const notPublic = `0.0.0.0 0.1.2.3 127.0.0.1 127.255.0.9 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.0.1
    100.64.0.1 100.127.255.255 192.0.0.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fc00::1 fd12::1
    fec0::1 ff02::1 ::ffff:127.0.0.1 ::ffff:a00:1 ::7f00:1 ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1::
    2002:c0a8:101::1 2001::1`.split(/\s+/)

  test.each(notPublic)('%s is refused, as a literal and behind a name', async (address) => {
    const host = address.includes(':') ? `[${address}]` : address
    expect(await createAddressGuard([], async () => []).checkUrl(`http://${host}/`)).toEqual(REFUSAL)
    expect(await resolvingTo(address)).toEqual(REFUSAL)
  })

  test.each(['2130706433', '0x7f.1', '0177.0.0.1', '127.1', '127.0.0.1.', 'hook.test@127.0.0.1'])(
    'loopback written as %s is refused',
    async (host) => {
      expect(await createAddressGuard([], async () => []).checkUrl(`http://${host}/`)).toEqual(REFUSAL)
    },
  )

  test.each(['11.0.0.1', '172.32.0.1', '100.128.0.1', '2a00::1', '::ffff:b00:1', '64:ff9b::b00:1', '2002:b00:1::'])(
    '%s is public',
    async (address) => expect(await resolvingTo(address)).toBeNull(),
  )

  test.each([
    ['10.0.0.0/8', '10.9.9.9', '192.168.0.1'],
    [' 10.0.0.1 ', '::ffff:10.0.0.1', '10.0.0.2'],
    ['::ffff:10.0.0.0/120', '10.0.0.9', '10.0.1.9'],
    ['fd00::/8', 'fd00::5', '10.0.0.1'],
    ['[::1]', '::1', '127.0.0.1'],
  ])('the entry %j allows %s but not %s', async (entry, inside, outside) => {
    expect(checkAllowEntry(entry)).toBeNull()
    expect(await resolvingTo(inside, [entry])).toBeNull()
    expect(await resolvingTo(outside, [entry])).toEqual(REFUSAL)
  })

  test('a host entry allows that name alone, however it is written', async () => {
    const { checkUrl } = createAddressGuard(['Büro.Test.', ''], async () => ['10.0.0.1'])
    for (const host of ['büro.test', 'BÜRO.test.:8080']) expect(await checkUrl(`http://${host}`)).toBeNull()
    for (const host of ['a.büro.test', '10.0.0.1']) expect(await checkUrl(`http://${host}`)).toEqual(REFUSAL)
  })

  test.each([
    'http://a.test',
    'a.test:80',
    'a.test/8',
    '*.test',
    '10.0.0.0/33',
    '10.0.0.0/',
    '10.1',
    '1.2.3.256',
    'a b',
  ])('the entry %j is refused by name', (entry) => expect(checkAllowEntry(entry)).toContain(entry))

  test('a name that does not resolve passes', async () => {
    const { checkUrl } = createAddressGuard([], () => Promise.reject(new Error('no such name')))
    expect(await checkUrl('http://gone.test')).toBeNull()
  })

  test('a name that hangs passes after two seconds, which the next job does not wait again', async () => {
    vi.useFakeTimers()
    const { checkUrl } = createAddressGuard([], () => new Promise(() => {}))
    const verdict = checkUrl('http://slow.test/1')
    await vi.advanceTimersByTimeAsync(2000)
    expect([await verdict, await checkUrl('http://slow.test/2')]).toEqual([null, null])
  })

  test('a thousand jobs on one host cost one lookup', async () => {
    const lookup = vi.fn(async () => ['11.0.0.1'])
    const { checkUrl } = createAddressGuard([], lookup)
    for (let job = 0; job < 1000; job++) await checkUrl(`https://hook.test/${job}`)
    expect(lookup).toHaveBeenCalledTimes(1)
  })
})

describe('on connecting', () => {
  test.each(['127.0.0.1', '[::ffff:127.0.0.1]', 'hook.test'])(
    '%s is unavailable, and is never dialled',
    async (host) => {
      const { port, sockets } = await startReceiver()
      const { send } = startSender([], async () => ['127.0.0.1'])
      for (const scheme of ['http', 'https']) {
        expect(await send(`${scheme}://${host}:${port}`)).toEqual({ kind: 'unavailable', error: REFUSAL })
      }
      expect(sockets).toEqual([])
    },
  )

  test('a name that has moved to a refused address since creation is unavailable', async () => {
    const { port, sockets } = await startReceiver()
    const answers = [['127.0.0.2'], ['127.0.0.1']]
    const { guard, send } = startSender(['127.0.0.2'], async () => answers.shift())
    expect(await guard.checkUrl(`http://hook.test:${port}`)).toBeNull()
    expect(await send(`http://hook.test:${port}`)).toMatchObject({ kind: 'unavailable' })
    expect(sockets).toEqual([])
  })

  test("only those of a name's addresses that are allowed are dialled", async () => {
    const { port, requests } = await startReceiver()
    const lookup = async () => ['127.0.0.1', '127.0.0.2']
    expect(await startSender(['127.0.0.2'], lookup).send(`http://hook.test:${port}`)).toMatchObject({ kind: 'retry' })
    expect(await startSender(['127.0.0.1'], lookup).send(`http://hook.test:${port}`)).toMatchObject({ kind: 'success' })
    expect(requests.map(({ headers }) => headers.host)).toEqual([`hook.test:${port}`])
  })

  test('a name without an address is a retry', async () => {
    expect(await startSender().send('http://gone.test')).toEqual({
      kind: 'retry',
      error: 'Could not connect to http://gone.test (ENOTFOUND)',
    })
  })

  test('tries at a hanging name share one lookup, and do not hold up another host', async () => {
    const { port } = await startReceiver()
    const lookup = vi.fn((host) => (host === 'slow.test' ? new Promise(() => {}) : Promise.resolve(['127.0.0.1'])))
    const { send } = startSender(['127.0.0.1'], lookup)
    for (let index = 0; index < 20; index++) send(`http://slow.test:${port}`)
    expect(await send(`http://quick.test:${port}`)).toMatchObject({ kind: 'success' })
    expect(lookup.mock.calls).toEqual([['slow.test'], ['quick.test']])
  })

  test('names that were slow take turns, while others go ahead', async () => {
    vi.useFakeTimers()
    const lookup = vi.fn(() => new Promise((answer) => setTimeout(answer, 5000, [])))
    const resolve = shareLookups(lookup)
    for (const host of ['a.test', 'b.test']) resolve(host)
    await vi.advanceTimersByTimeAsync(5000)
    lookup.mockClear()
    for (const host of ['a.test', 'b.test', 'new.test']) resolve(host)
    await vi.advanceTimersByTimeAsync(4999)
    expect(lookup.mock.calls.flat()).toEqual(['new.test', 'a.test'])
    await vi.advanceTimersByTimeAsync(1)
    expect(lookup.mock.calls.flat()).toEqual(['new.test', 'a.test', 'b.test'])
  })
})
