import { readFileSync } from 'node:fs'
import { buildSchema, findBreakingChanges, printSchema } from 'graphql'
import { expect, test } from 'vitest'
import { schema } from '../../src/graphql/schema/index.ts'

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8')

test('schema.graphql is what the server serves; `npm run schema` prints it again', () => {
  expect(read('../../schema.graphql').trim()).toBe(printSchema(schema))
})

test('the schema breaks nothing in the core API', () => {
  expect(findBreakingChanges(buildSchema(read('api-core.graphql')), buildSchema(printSchema(schema)))).toEqual([])
})

test("every type but a mutation's own input is described, and so is every field of the main types", () => {
  const mutations = Object.values(schema.getMutationType().getFields())
  const inputs = mutations.flatMap(({ args }) => args.map(({ type }) => type.ofType))
  const types = Object.values(schema.getTypeMap()).filter((type) => !inputs.includes(type))
  const fields = ['Query', 'Mutation', 'Subscription', 'CronJob', 'Fire'].flatMap((name) =>
    Object.values(schema.getType(name).getFields()),
  )
  expect([...types, ...fields].filter(({ description }) => !description).map(({ name }) => name)).toEqual([])
})
