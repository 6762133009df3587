// Serves the two migrated templates that test databases are copied from. Each is made when a test
// first asks for it, so a run starts only what its files need.
import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { inspect } from 'node:util'
import type { TestProject } from 'vitest/node'
import { type Postgres, startPostgres } from './postgres.ts'

declare module 'vitest' {
  interface ProvidedContext {
    templatesUrl: string
    scratchDirectory: string
    backend: 'embedded' | 'postgres'
    quick: boolean
  }
}

async function migrated(location: string) {
  const { openDatabase } = await import('../../src/db/open-database.ts')
  await (await openDatabase(location)).close()
  return location
}

export default async function setup(project: TestProject) {
  const scratch = await mkdtemp(join(tmpdir(), 'cronfire-test-'))
  const templates = new Map<string, Promise<string>>()
  let postgres: Postgres | undefined

  async function makeTemplate(path: string) {
    if (path === '/embedded') return migrated(join(scratch, 'template'))
    // An odd zone, so that the whole suite shows any code that relies on the server's.
    postgres = await startPostgres({ settings: { max_connections: 300, TimeZone: 'Asia/Kathmandu' } })
    return migrated(await postgres.createDatabase())
  }

  const server = createServer(({ url = '' }, response) => {
    const template = templates.get(url) ?? makeTemplate(url)
    templates.set(url, template)
    response.setHeader('connection', 'close')
    template.then(
      (location) => response.end(location),
      (error) => response.writeHead(500).end(inspect(error)),
    )
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  project.provide('templatesUrl', `http://127.0.0.1:${(server.address() as AddressInfo).port}`)
  project.provide('scratchDirectory', scratch)

  return async () => {
    server.close()
    await Promise.allSettled(templates.values())
    await postgres?.stop()
    await rm(scratch, { recursive: true, force: true })
  }
}
