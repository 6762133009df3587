import { getOperationAST, parse } from 'graphql'
import { auditServer } from 'graphql-http'
import { expect, test } from 'vitest'
import { graphiql } from '../../src/http/graphiql.ts'
import { until } from '../support/api.ts'
import { startCleanServer } from '../support/jobs.ts'

test('the GraphQL over HTTP audit passes in full, with a token and without', async () => {
  const server = await startCleanServer()
  for (const more of [{ authorization: `Bearer ${server.token}` }, {}]) {
    const fetchFn = (url, init = {}) => fetch(url, { ...init, headers: { ...init.headers, ...more } })
    const results = await auditServer({ url: `${server.url}/graphql`, fetchFn })
    expect(results.length).toBeGreaterThan(50)
    expect(results.filter(({ status }) => status !== 'ok').map(({ name, reason }) => `${name}: ${reason}`)).toEqual([])
  }
})

test('GraphiQL loads nothing from elsewhere, and each of its examples runs', async () => {
  const server = await startCleanServer()
  const page = await (await fetch(`${server.url}/graphql`, { headers: { accept: 'text/html' } })).text()
  const markup = page.replace(/(<script[^>]*>).*?<\/script>/gs, '$1')
  expect(markup).toContain('<title>cronfire</title>')
  expect(markup.match(/(?:(?:src|href)=|url\(|@import )["']?(?:https?:)?\/\/[^"')]*/g)).toBeNull()
  expect(page).toContain('mutation CreateJob')

  const query = graphiql.defaultQuery
  const examples = parse(query).definitions.map(({ loc }) => query.slice(loc.start, loc.end))
  expect(examples.length).toBeGreaterThan(2)
  for (const example of examples) {
    if (getOperationAST(parse(example)).operation === 'subscription') {
      const { events } = server.subscribe(example)
      await until(() => server.advance(5000).then(() => events.length > 0))
    } else expect(Object.values(await server.query(example))[0].userErrors ?? []).toEqual([])
  }
})
