import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { scrape } from '../api/operations/support.ts'
import { serverWithAgent } from '../client/support.ts'
import { until } from '../support/api.ts'
import { freePort } from '../support/daemon.ts'

const page = readFileSync(new URL('../../docs/subscriptions.md', import.meta.url), 'utf8')
const code = [...page.matchAll(/^```js\n(.*?)^```/gms)].map(([, text]) => text).join('\n')

function runDocumentedClient({ url }, token) {
  const program = `const token = '${token}'\n${code.replace('127.0.0.1:4000', new URL(url).host)}`
  const child = spawn(process.execPath, ['--input-type=module', '-e', program], { stdio: ['ignore', 'pipe', 'ignore'] })
  onTestFinished(() => void child.kill())
  const client = { output: '', exited: once(child, 'exit') }
  child.stdout.on('data', (chunk) => (client.output += chunk))
  return client
}

test('the documented graphql-ws client rides out a restart, and misses and repeats nothing', async () => {
  const { server, fireAgentJob } = await serverWithAgent()
  const client = runDocumentedClient(server, server.token)
  const port = Number(new URL(server.url).port)
  await until(async () => (await scrape(server)).cronfire_subscribers === 1)
  const before = await fireAgentJob()
  await until(() => client.output.includes(before.id))

  // The server is away from its port for longer than the client waits, so that a connection is refused.
  await server.restart({ port: await freePort() })
  const during = await fireAgentJob()
  await new Promise((resolve) => setTimeout(resolve, 4000))
  await server.restart({ port })
  await until(() => client.output.includes(during.id))
  expect(client.output).toBe(`${before.id} PENDING\n${during.id} PENDING\n`)

  expect(await runDocumentedClient(server, 'wrong').exited).toEqual([1, null])
})
