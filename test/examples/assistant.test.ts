import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { startServer } from '../support/server.ts'
import { untilErased } from '../support/tenants.ts'

test('the example assistant serves two users, keeps them apart, and erases one', async () => {
  const server = await startServer()
  const env = { CRONFIRE_URL: server.url, CRONFIRE_TOKEN: server.token }
  const { stdout } = await promisify(execFile)(process.execPath, ['examples/assistant/main.mjs'], {
    env,
    timeout: 50_000,
  })
  expect(stdout.trimEnd().split('\n')).toEqual([
    'example-user-1 reads in chat: For example-user-1: Sum up the news',
    'example-user-2 reads in chat: For example-user-2: Check the weather',
    "example-user-2's model asks for the other's job: NOT_FOUND",
    'example-user-1 is asked to cancel "Sum up the news"',
    '  example-user-2 tries to approve: NOT_FOUND',
    '  example-user-1 approves: accepted',
    'example-user-2 is asked to cancel "Check the weather"',
    '  example-user-1 tries to approve: NOT_FOUND',
    '  example-user-2 approves: accepted',
    "After example-user-1 is erased, example-user-1's model lists: nothing (HTTP 401)",
    "After example-user-1 is erased, example-user-2's model lists: Check the weather (CANCELLED)",
  ])

  await untilErased(server)
  const tables = await server.sql('SELECT tablename FROM pg_tables WHERE schemaname = current_schema()')
  const rows = await Promise.all(tables.map(({ tablename }) => server.sql(`SELECT t::text FROM "${tablename}" t`)))
  expect(JSON.stringify(rows)).toContain('For example-user-2: Check the weather')
  expect(JSON.stringify(rows)).not.toMatch(/example-user-1|Sum up the news/)
})
