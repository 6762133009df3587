import SchemaBuilder from '@pothos/core'
import fc from 'fast-check'
import { print } from 'graphql'
import { expect, test } from 'vitest'
import * as cli from '../../../src/cli/generated/graphql.ts'
import * as client from '../../../src/client/generated/graphql.ts'
import * as dashboard from '../../../src/dashboard/generated/graphql.ts'
import { Prepared } from '../../../src/graphql/documents.ts'
import { requireSizes } from '../../../src/graphql/limits/cost.ts'
import { jsonLength, scanJson } from '../../../src/graphql/limits/json.ts'
import { tokenLimits } from '../../../src/graphql/limits/limits.ts'

function costOf(query, variables = {}) {
  const prepared = new Prepared(query, tokenLimits)
  expect(prepared.errors).toEqual([])
  return prepared.checkCost(prepared.operation(null), variables)
}

test.each(Object.entries({ cli, client, dashboard }))(
  'every operation of the %s passes at its largest',
  (_, module) => {
    const documents = Object.entries(module).filter(([name]) => name.endsWith('Document'))
    expect(documents.length).toBeGreaterThan(5)
    const jobs = Array.from({ length: 1000 }, () => ({}))
    const variables = { first: 100, jobs, input: { jobs, limit: 100 }, bucketSeconds: 60 }
    for (const [name, document] of documents) {
      expect(() => costOf(document.kind ? print(document) : String(document), variables), name).not.toThrow()
    }
  },
)

test.each(['recentFires { ...Fire }', 'fires(first: 100) { nodes { ...Fire } }'])('100 jobs with %s pass', (fires) => {
  const query = `{ cronJobs(first: 100) { totalCount nodes { id name status ${fires} } } } ${client.FireFragmentDoc}`
  expect(costOf(query)).toBeGreaterThan(100 * 20)
})

test('a page size costs the same as a literal, a variable or a default, and through fragments', () => {
  const page = (size) => `cronJobs(first: ${size}) { nodes { recentFires { id } } }`
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 100 }), (n) => {
      const literal = costOf(`{ ${page(n)} }`)
      expect(literal - costOf(`{ ${page(0)} }`)).toBe(n * 22)
      expect(costOf(`query($n: Int) { ...F } fragment F on Query { ... { ${page('$n')} } }`, { n })).toBe(literal)
      expect(costOf(`query($n: Int = ${n}) { ${page('$n')} }`)).toBe(literal)
    }),
    { seed: 1, numRuns: 20 },
  )
})

test('a negative page size cannot pay for a large one', () => {
  const heavy = 'nodes { fires(first: 100) { nodes { cronJob { fires(first: 100) { nodes { id } } } } } }'
  expect(() => costOf(`{ a: cronJobs(first: -100) { ${heavy} } b: cronJobs(first: 100) { ${heavy} } }`)).toThrow('cost')
})

test('a schema is refused if a list of objects has no length, or takes it from a field that gives none', () => {
  function build(ofList, ofParent) {
    const builder = new SchemaBuilder({})
    const Item = builder.objectType('Item', { fields: (t) => ({ id: t.exposeID('id') }) })
    const Box = builder.objectType('Box', { fields: (t) => ({ all: t.field({ type: [Item], ...ofList }) }) })
    builder.queryType({ fields: (t) => ({ box: t.field({ type: Box, ...ofParent }) }) })
    return () => requireSizes(builder.toSchema())
  }
  expect(build({}, {})).toThrow('The list Box.all does not say how many items it has')
  expect(build({ items: 'parentSize' }, {})).toThrow('Query.box does not give the size')
  expect(build({ items: 3 }, {})).not.toThrow()
  expect(build({ items: 'parentSize' }, { size: () => 3 })).not.toThrow()
})

test.each([
  ['{ viewer { id } }', 100 + 1],
  ['{ __type(name: "") { fields { name } } }', 1 + 1 + 1 + 4],
  ['{ scheduler { openFires overdueJobs nodes } }', 100 + 2000 + 2000 + 1],
  ['{ cronJobs { totalCount } }', 100 + 1 + 50 + 2000],
  ['{ statistics { buckets { fires } } }', 2000 + 1 + 60 + 1 + 60],
  ['{ channels { id } }', 100 + 10],
  ['subscription { notificationCreated { at } }', 1 + 1],
])('%s costs what its fields declare', (query, cost) => {
  expect(costOf(query)).toBe(cost)
})

test('JSON is sized up correctly without being parsed or written, whatever its strings hold', () => {
  const depthOf = (value) =>
    value && typeof value === 'object' ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0
  fc.assert(
    fc.property(
      fc.jsonValue(),
      fc.string({ unit: fc.constantFrom(...'"\\[{,\u0001'), minLength: 64 }),
      (value, text) => {
        expect(scanJson(JSON.stringify([text, value])).nesting).toBe(depthOf([value]))
        expect(jsonLength([text, text], Infinity)).toBeGreaterThanOrEqual(2 * JSON.stringify(text).length)
      },
    ),
    { seed: 1 },
  )
})
