import { getOperationAST, parse, validate } from 'graphql'
import { expect, test } from 'vitest'
import { schema } from '../../src/graphql/schema/index.ts'
import { until } from '../support/api.ts'
import { startCleanServer } from '../support/jobs.ts'
import { runCronfire } from '../support/process.ts'
import { blocksIn, MANUAL, read } from './pages.ts'

const examplesIn = (page) => blocksIn(read(page)).flatMap(({ language, code }) => (language === 'graphql' ? code : []))

test('every GraphQL example in docs/ is valid against the schema', () => {
  const examples = MANUAL.flatMap((page) => examplesIn(page).map((text) => ({ page, text })))
  expect(examples).not.toEqual([])
  expect(
    examples.flatMap(({ page, text }) => validate(schema, parse(text)).map(({ message }) => `${page}: ${message}`)),
  ).toEqual([])
})

test("the README's GraphQL examples run, in order, against a server", async () => {
  const server = await startCleanServer()
  const after = await server.eventCursor()
  const examples = examplesIn('README.md')
  expect(examples).not.toEqual([])
  for (const text of examples) {
    if (getOperationAST(parse(text)).operation === 'subscription') {
      const { events, errors } = server.subscribe(text, { after })
      await server.advanceTo((await server.query('{ cronJobs { nodes { nextFireAt } } }')).cronJobs.nodes[0].nextFireAt)
      await until(() => events.length + errors.length > 0)
      expect({ events, errors }).toMatchObject({ events: [{ resultStatus: 'SUCCESS' }], errors: [] })
    } else for (const result of Object.values(await server.query(text))) expect(result.userErrors ?? []).toEqual([])
  }
})

test("the README's quick start shows a first fire", async () => {
  const server = await startCleanServer()
  const env = { CRONFIRE_URL: server.url, CRONFIRE_TOKEN: server.token }
  const [add, watch] = [...read('README.md').matchAll(/^npx cronfire (.*)/gm)].map(([, line]) => line.split(' '))
  expect(await runCronfire(add, { env }).exited).toMatchObject({ code: 0 })
  const { output } = runCronfire(watch, { env })
  await until(() => server.advance(5000).then(() => /success/i.test(output.stdout)))
})
