import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { until } from '../support/api.ts'
import { freshEmbedded, hasPostgres, postgresUrl, scratchDirectory } from '../support/database.ts'
import { createDatabase } from '../support/postgres.ts'
import { PROCESS_TOKEN, runCronfire, startProcess } from '../support/process.ts'

const run = (...args) => runCronfire(args, { env: { CRONFIRE_TOKEN: PROCESS_TOKEN } }).exited

test.runIf(hasPostgres)(
  'a live embedded server moves to PostgreSQL and back, and fires only when told to',
  async () => {
    const embedded = await freshEmbedded()
    const original = await startProcess(embedded)
    const { id } = await original.createJob({ schedule: { interval: { everySeconds: 1 } } })
    await until(async () => (await original.fires(id)).length > 0)
    const [first, second] = ['first.gz', 'second.gz'].map((name) => join(scratchDirectory(), name))

    const saved = await run('backup', first, '--data-dir', embedded.dataDir)
    expect(saved).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Saved 1 job and \d+ fires? from http/) })
    expect(statSync(first).mode & 0o777).toBe(0o600)
    await original.kill()

    const postgres = { dataDir: scratchDirectory(), databaseUrl: await createDatabase(await postgresUrl()) }
    const restored = await run('restore', first, '--database-url', postgres.databaseUrl)
    expect(restored).toMatchObject({ code: 0, stdout: expect.stringContaining('cronfire scheduler resume') })
    const moved = await startProcess(postgres)
    expect(moved.output.stdout).toContain('suspended, so nothing fires until you run: cronfire scheduler resume')
    const { runCount } = await moved.job(id)
    expect((await run('scheduler', 'resume', '--data-dir', postgres.dataDir)).code).toBe(0)
    await until(async () => (await moved.job(id)).runCount > runCount)

    expect((await run('backup', second, '--database-url', postgres.databaseUrl)).code).toBe(0)
    const back = await run('restore', second, '--data-dir', scratchDirectory())
    expect(back).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Restored 1 job and/) })
  },
  180_000,
)

test('a killed server is backed up from its directory, and a backup replaces a file only when forced', async () => {
  const database = await freshEmbedded()
  const server = await startProcess(database)
  await server.createJob()
  const directory = scratchDirectory()
  const file = join(directory, 'backup.gz')
  writeFileSync(file, 'last night')

  const args = ['backup', file, '--data-dir', database.dataDir]
  expect(await run(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining('--force') })
  const refused = await runCronfire([...args, '--force'], { env: { CRONFIRE_TOKEN: 'wrong' } }).exited
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('HTTP 401') })
  expect(readFileSync(file, 'utf8')).toBe('last night')

  await server.kill()
  const successor = createServer((_, response) => response.end()).listen(new URL(server.url).port, '127.0.0.1')
  await once(successor, 'listening')
  const ambiguous = await run(...args, '--force')
  await once(successor.close(), 'close')
  expect(ambiguous).toMatchObject({ code: 1, stderr: expect.stringContaining('was killed, and another now answers') })

  const withoutToken = await runCronfire([...args, '--force']).exited
  expect(withoutToken).toMatchObject({ code: 0, stdout: expect.stringContaining('Saved 1 job') })
  expect(existsSync(join(database.dataDir, 'url'))).toBe(false)
  expect(readdirSync(directory)).toEqual(['backup.gz'])
})

test('a mistyped data directory is not taken for an empty database', async () => {
  const [dataDir, file] = ['nowhere', 'backup.gz'].map((name) => join(scratchDirectory(), name))
  const { code, stderr } = await run('backup', file, '--data-dir', dataDir)
  expect([code, existsSync(dataDir), existsSync(file)]).toEqual([1, false, false])
  expect(stderr).toContain(`There is no database in ${dataDir}`)
})
