import { expect } from 'vitest'
import { scrape } from '../api/operations/support.ts'
import { eventually, until } from './api.ts'
import { freshEmbedded, freshPostgres, hasPostgres } from './database.ts'
import { startProcess } from './process.ts'

const PROBE = new URL('./heap-probe.mjs', import.meta.url)

/** A server process with a 512 MB heap. On PostgreSQL if there is one, as that starts sooner. */
export async function startWithSmallHeap() {
  const env = { NODE_OPTIONS: `--max-old-space-size=512 --expose-gc --import=${PROBE}` }
  const database = await (hasPostgres ? freshPostgres() : freshEmbedded())
  const server = await startProcess(database, { env })
  const readings = () => server.output.stdout.match(/(?<=^memory ).*\n/gm) ?? []
  return {
    ...server,
    database,
    /** The bytes that survive a full collection. */
    async retained() {
      const before = readings().length
      server.child.kill('SIGUSR2')
      const { heapUsed, arrayBuffers } = JSON.parse(await until(() => readings()[before]))
      return heapUsed + arrayBuffers
    },
    reaches: (metrics) => eventually(async () => expect(await scrape(server)).toMatchObject(metrics)),
  }
}
