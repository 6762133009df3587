import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { storableResult } from '../../src/client/agent/storable.ts'

const outputOf = (output) => storableResult({ status: 'SUCCESS', output }).output
const children = (value) => (value && typeof value === 'object' ? Object.entries(value) : undefined)
const depthOf = (value) => (children(value) ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0)
const textsOf = (value) => children(value)?.flatMap(([key, item]) => [key, ...textsOf(item)]) ?? [String(value)]
const nest = (value, depth) => (depth === 0 ? value : nest([value], depth - 1))

describe('a result on its way to the server', () => {
  it('is unchanged when it can be stored as it is', () => {
    fc.assert(
      fc.property(fc.jsonValue({ maxDepth: 5 }), (output) => {
        expect(JSON.stringify(outputOf(output))).toBe(JSON.stringify(output))
      }),
      { seed: 1 },
    )
  })

  it('keeps its status and fits every limit, whatever it holds', () => {
    const awkward = fc.string({ unit: fc.constantFrom('\0', '\ud83d', '\ude00', '\x01', 'é', '"') })
    const text = fc.tuple(awkward, fc.constantFrom(1, 1, 30_000)).map(([unit, times]) => unit.repeat(times))
    const values = [text, fc.bigInt(), fc.date(), fc.constant(undefined), fc.double()]
    const anything = fc.anything({ key: awkward, values, maxDepth: 2, maxKeys: 3 })
    fc.assert(
      fc.property(text, anything, fc.nat(40), (summary, value, depth) => {
        const result = storableResult({ status: 'PARTIAL', summary, output: nest(value, depth) })
        expect(result.status).toBe('PARTIAL')
        expect(result.summary.length).toBeLessThanOrEqual(10_000)
        expect(Buffer.byteLength(JSON.stringify(result.output) ?? '')).toBeLessThanOrEqual(256 * 1024)
        expect(depthOf(result.output)).toBeLessThanOrEqual(32)
        expect(textsOf(result).every((part) => part.isWellFormed() && !part.includes('\0'))).toBe(true)
      }),
      { seed: 1, numRuns: 60 },
    )
  })

  it('keeps the start of an output that is too large, and says so', () => {
    expect(outputOf({ first: 1, rest: 'x'.repeat(300_000) })).toEqual({
      truncated: 'It has 300021 bytes; the limit is 262144.',
      preview: expect.stringMatching(/^\{"first":1,"rest":"x+…$/),
    })
  })

  it('describes an output that refers to itself', () => {
    const output = { rows: 3 }
    output.self = output
    expect(outputOf(output).preview).toContain('rows: 3')
  })

  it('fails without a status, and keeps what the handler returned', () => {
    expect(storableResult({ rows: 3 })).toEqual({
      status: 'FAILED',
      summary: expect.stringContaining('must return { status }'),
      output: { rows: 3 },
    })
  })
})
