import { createRequire } from 'node:module'
import { finished } from 'node:stream/promises'
import { McpServer } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import type { Client } from '../client/index.ts'
import { backfillTools } from './backfill-tools.ts'
import { calendarTools } from './calendar-tools.ts'
import { logTools } from './log-tools.ts'
import { poolTools } from './pool-tools.ts'
import { readTools } from './read-tools.ts'
import { stdioTransport } from './stdio.ts'
import { writeTools } from './write-tools.ts'

const instructions =
  'cronfire runs scheduled jobs. Keep three things apart: the schedule (when), the delivery (did it reach the ' +
  'target) and the result (did the work succeed). Created or handed off does not mean succeeded. An update returns ' +
  'a new id. Cancelling, running now and backfilling wait for a person to approve.'

export function createMcpServer(client: Client): McpServer {
  const { version } = createRequire(import.meta.url)('../../package.json') as { version: string }
  const server = new McpServer(
    { name: 'cronfire', version },
    { instructions, capabilities: { tools: { listChanged: false } } },
  )
  for (const register of [...readTools, ...logTools, ...writeTools, ...calendarTools, ...poolTools, ...backfillTools])
    register(server, client)
  return server
}

/** Serves the tools over stdio, until stdin ends. Calls still open then are answered before the process exits. */
export async function serveMcp(client: Client): Promise<void> {
  serveStdio(() => createMcpServer(client), { transport: stdioTransport() })
  await finished(process.stdin, { writable: false })
}
