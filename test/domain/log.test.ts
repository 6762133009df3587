import fc from 'fast-check'
import { expect, test } from 'vitest'
import { addTo } from '../../src/domain/log/append.ts'
import { LogShipper } from '../../src/shipping/log-shipper.ts'
import { maskWhole, secretsOf } from '../../src/shipping/mask.ts'

const MiB = 1024 * 1024
const newLog = () => ({ received: 0, size: 0, headEnd: 0, held: '' })

test.each([
  ['DEBUG', '1', []],
  ['STAGE', 'prod', []],
  ['PATH', '/usr/local/bin', []],
  ['DAY', '{{ date }}', []],
  ['PGPASSWORD', 'abcd', ['abcd']],
  ['ANYTHING', '0123456789', ['0123456789']],
  ['Authorization', 'Bearer abc123', ['Bearer abc123', 'abc123']],
  ['DB', 'postgres://app:s3cret@db/x', ['postgres://app:s3cret@db/x', 's3cret']],
  ['SSH_KEY', 'first line\r\n\r\nsecond line\n', ['first line', 'second line']],
])('the secrets of %s=%j', (name, value, secrets) => {
  expect(secretsOf([{ name, value }])).toEqual(secrets)
})

test('secrets that overlap, or are cut short, leave nothing showing', () => {
  expect(maskWhole('a abcdef b 0123456789', ['abcd', 'cdef', '0123456789AB'])).toBe('a *** b ***')
})

test('however a text is cut up and repeated, its log is the same', () => {
  const secrets = ['abab', 'bé😀a', 'aaaa']
  const words = fc.array(fc.constantFrom('a', 'b', 'é', '😀', '\n', ...secrets), { maxLength: 40 })
  const sends = fc.infiniteStream(fc.record({ back: fc.nat(3), ahead: fc.integer({ min: 1, max: 5 }) }))
  const property = fc.property(words, sends, (parts, steps) => {
    const [characters, log] = [[...parts.join('')], newLog()]
    const pieces = []
    for (let sent = 0; sent < characters.length; ) {
      const { back, ahead } = steps.next().value
      const from = Math.max(sent - back, 0)
      sent += ahead
      const offset = Buffer.byteLength(characters.slice(0, from).join(''))
      const addition = { offset, text: characters.slice(from, sent).join(''), end: sent >= characters.length }
      pieces.push(...addTo(log, addition, secrets))
    }
    const text = pieces.map((piece) => piece.text).join('')
    expect(text).toBe(maskWhole(parts.join(''), secrets))
    expect(secrets.filter((secret) => text.includes(secret))).toEqual([])
  })
  fc.assert(property, { seed: 5, numRuns: 500 })
})

test('a shipper that cannot keep up holds only the head and the tail, in whole characters', async () => {
  const parts = []
  const shipper = new LogShipper(async (part) => void parts.push(part), expect.unreachable)
  shipper.write('first\n')
  for (let megabytes = 0; megabytes < 30; megabytes++) shipper.write('€'.repeat(MiB / 3))
  shipper.write('last\n')
  await shipper.end()

  const endOf = ({ offset, text }) => offset + Buffer.byteLength(text)
  const text = parts.map((part) => part.text).join('')
  expect(/^first\n€+last\n$/.test(text)).toBe(true)
  expect(Math.floor(Buffer.byteLength(text) / MiB / 2)).toBe(8)
  expect(parts.filter((part, index) => index > 0 && part.offset !== endOf(parts[index - 1]))).toHaveLength(1)
  expect([endOf(parts.at(-1)), parts.filter(({ end }) => end).length]).toEqual([11 + 30 * (MiB - 1), 1])
})
