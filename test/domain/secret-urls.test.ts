import fc from 'fast-check'
import { expect, test } from 'vitest'
import { newPingSeed, SecretUrls } from '../../src/domain/access/secret-urls.ts'

const urls = new SecretUrls('key', () => '')
const tokenOf = (url) => url.split('/').at(-1)
const address = { id: 'fire_01J0000000ABCDEFGHJKMNPQRS_2', round: 3 }
const seed = newPingSeed()
const [ping, callback] = [tokenOf(urls.ofPing(seed)), tokenOf(urls.ofCallback(address))]

test('a token is read back under its own key only, and a UUID in either case', () => {
  expect([urls.readPing(ping.toUpperCase()), urls.readCallback(callback)]).toEqual([seed, address])
  const others = new SecretUrls('other', () => '')
  expect([others.readPing(ping), others.readCallback(callback)]).toEqual([null, null])
})

test('no token with a character changed, added or left out is taken', () => {
  const edits = fc.record({ at: fc.nat(80), length: fc.nat(1), text: fc.string({ unit: 'binary', maxLength: 1 }) })
  const property = fc.property(edits, ({ at, length, text }) => {
    const edited = (token) => token.slice(0, at) + text + token.slice(at + length)
    if (edited(ping).toLowerCase() !== ping) expect(urls.readPing(edited(ping))).toBeNull()
    if (edited(callback) !== callback) expect(urls.readCallback(edited(callback))).toBeNull()
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})
