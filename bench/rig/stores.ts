import { spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { freePort } from '../../test/support/daemon.ts'
import { startPostgres } from '../../test/support/postgres.ts'
import { printed, stop } from './process.ts'
import type { Scope } from './scope.ts'

export interface Store {
  url: string
  pid: number
}

/** A whole new server, so that no run inherits another's checkpoint or vacuum. */
export async function freshPostgres(scope: Scope): Promise<Store> {
  const postgres = await startPostgres({ fsync: true })
  scope.defer(() => postgres.stop())
  const pid = Number.parseInt(readFileSync(join(postgres.dataDir, 'postmaster.pid'), 'utf8'), 10)
  return { url: await postgres.createDatabase(), pid }
}

export async function freshRedis(scope: Scope): Promise<Store> {
  const port = await freePort()
  const dir = await scope.directory()
  const settings = { port, dir, bind: '127.0.0.1', appendonly: 'yes', appendfsync: 'always', save: '', hz: 100 }
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)])
  const redis = spawn('redis-server', args, { stdio: ['ignore', 'pipe', 'inherit'] })
  scope.defer(() => stop(redis))
  await printed(redis, /Ready to accept connections/)
  return { url: `redis://127.0.0.1:${port}`, pid: Number(redis.pid) }
}
