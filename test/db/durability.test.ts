// These tests start real processes from dist, which `npm test` builds first.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, onTestFinished, test, vi } from 'vitest'
import { freshEmbedded, scratchDirectory } from '../support/database.ts'
import { open } from './open.ts'

const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url))
const until = (condition: () => boolean) => vi.waitUntil(condition, { timeout: 60_000, interval: 2 })

function node(args: string[], env = {}) {
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env } })
  const output = { stdout: '', stderr: '' }
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].on('data', (data) => {
      output[stream] += data
    })
  }
  const done = once(child, 'close').then(([code]) => ({ code, ...output }))
  const kill = async () => {
    child.kill('SIGKILL')
    await done
  }
  onTestFinished(kill)
  return { done, kill, ids: () => output.stdout.split('\n').slice(0, -1).map(Number) }
}

const writer = (directory: string, mode: 'once' | 'forever') => node([fixture('writer.mjs'), directory, mode])

test('kill -9 during the very first start leaves a directory that opens', { tags: 'long' }, async () => {
  const directory = scratchDirectory()
  const first = writer(directory, 'once')
  await until(() => existsSync(join(directory, 'pgdata.init', 'base')))
  await first.kill()
  expect(await writer(directory, 'once').done).toEqual({ code: 0, stdout: '1\n', stderr: '' })
})

test('a second process is refused until the first one closes', async () => {
  const { dataDir } = await freshEmbedded()
  const db = await open(dataDir)
  await expect(open(dataDir)).rejects.toThrow('is already in use')
  expect(await writer(dataDir, 'once').done).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already in use'),
  })
  await db.close()
  expect(await writer(dataDir, 'once').done).toMatchObject({ code: 0 })
})

test('kill -9 loses no acknowledged write, and the directory reopens at once', { tags: 'long' }, async () => {
  const { dataDir } = await freshEmbedded()
  const acknowledged: number[] = []
  for (let round = 0; round < 2; round++) {
    const child = writer(dataDir, 'forever')
    await until(() => child.ids().length >= 100)
    await child.kill()
    acknowledged.push(...child.ids())
  }
  const { pool } = await open(dataDir)
  const { rowCount } = await pool.query('SELECT FROM written WHERE id = ANY($1)', [acknowledged])
  expect(rowCount).toBe(acknowledged.length)
})

test('every commit is fsynced, and a failed fsync stops the database instead of succeeding', async () => {
  const { dataDir } = await freshEmbedded()
  const spy = {
    SPY_DIRECTORY: scratchDirectory(),
    NODE_OPTIONS: `--require ${JSON.stringify(fixture('fsync-spy.cjs'))}`,
  }
  const { code, stdout, stderr } = await node([fixture('failing-disk.mjs'), dataDir], spy).done
  expect(code, stderr).toBe(0)
  const result = JSON.parse(stdout)
  expect(result.fsyncs).toBeGreaterThanOrEqual(50)
  expect(result).toMatchObject({ write: 'rejected', laterRead: 'rejected', causes: ['EIO: simulated disk failure'] })
  expect(await writer(dataDir, 'once').done).toMatchObject({ code: 0 })
})
