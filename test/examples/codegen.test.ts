import { execFile } from 'node:child_process'
import { resolve } from 'node:path'
import { promisify } from 'node:util'
import { expect, it } from 'vitest'
import { startServer } from '../support/server.ts'

it('the GraphQL Code Generator example generates, passes the type checker and runs', { tags: 'long' }, async () => {
  const server = await startServer()
  await server.createJob({ name: 'once', schedule: { once: { runAt: '2099-01-01T00:00:00Z' } } })
  const env = { ...process.env, CRONFIRE_URL: server.url, CRONFIRE_TOKEN: server.token }
  const run = (program, ...args) =>
    promisify(execFile)(resolve('node_modules/.bin', program), args, { cwd: 'examples/codegen', env })

  await run('graphql-codegen')
  await run('tsc')
  expect((await run('tsx', 'upcoming.ts')).stdout).toBe('"once": 2099-01-01T00:00:00.000Z\n')
})
