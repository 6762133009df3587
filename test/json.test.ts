import fc from 'fast-check'
import { expect, test } from 'vitest'
import { ExactNumber, jsonValuesOf, parseJson, parseJsonValues, stringifyJson } from '../src/json.ts'

const number = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,24})?([eE][+-]?\d{1,3})?$/)
const string = fc
  .oneof(
    fc.string(),
    number.map((digits) => `:${digits},"\\`),
  )
  .map((text) => JSON.stringify(text))
const { value: jsonText } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, number, string, fc.constantFrom('null', 'true'), tie('list'), tie('object')),
  list: fc.array(tie('value')).map((items) => `[${items}]`),
  object: fc.array(tie('value')).map((items) => `{${items.map((item, index) => `"k${index}":${item}`)}}`),
}))

test('any JSON is written as it was read', () => {
  fc.assert(
    fc.property(jsonText, (text) => void expect(stringifyJson(parseJson(text))).toBe(text)),
    { seed: 1, numRuns: 2000 },
  )
})

test.each(['1.0', '1.10', '-0', '1e3', '6.02E23', '1e-07', '0.30000000000000004', '9007199254740991'])(
  'a program gets %s as a plain number',
  (digits) => expect(parseJsonValues(`{ "n" : ${digits} }`)).toEqual({ n: Number(digits) }),
)

test.each(['1234567890123456789', '100000000000000000000000', '0.1234567890123456789', '1e400', '1e-400'])(
  'a program gets %s with its digits',
  (digits) => expect(parseJsonValues(`[\n${digits}\n]`)).toEqual([new ExactNumber(digits)]),
)

test('numbers are compared by value', () => {
  expect(jsonValuesOf(parseJson('[1.0, 1234567890123456789]'))).toEqual([1, new ExactNumber('1234567890123456789')])
})

test('what is no JSON stays an error', () => {
  for (const text of ['{1.0: 1.0}', '[01.0]', '[1.0']) expect(() => parseJson(text)).toThrow(SyntaxError)
  expect(() => new ExactNumber('1,"x":2')).toThrow('not a JSON number')
})

test('any key is data', () => {
  const text = '{"__proto__":{"digits":"1"},"toJSON":1.0}'
  expect(stringifyJson(parseJson(text))).toBe(text)
})

test('a string with millions of escapes is read', () => {
  const text = `[1.0,"${'\\n'.repeat(4_000_000)}","\\\\",2.0]`
  expect(stringifyJson(parseJson(text)) === text).toBe(true)
})
