import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { findNewerProgram } from '../support/programs.ts'
import { startReceiver } from '../support/receiver.ts'
import { emptyDatabase, TODAY, versionAt } from './versions.ts'

const node = findNewerProgram('node')

test.skipIf(!node).for(['embedded', 'postgres'])('on Node 24, the built server fires a job (%s)', async (kind) => {
  expect(execFileSync(node, ['--version'], { encoding: 'utf8' })).toMatch(/^v24\./)
  const cronfire = versionAt(TODAY, node)
  const receiver = await startReceiver()
  const database = await emptyDatabase(kind)
  const server = await cronfire.serve(database)

  await cronfire.run(['add', 'ping', '--every', '1s', '--max-runs', '1', '--webhook', receiver.url], database)
  await expect.poll(() => receiver.requests).toMatchObject([{ body: { type: 'cron.fire' } }])
  await expect
    .poll(async () => JSON.parse(await cronfire.run(['show', 'ping', '--json'], database)))
    .toMatchObject({ lastFire: { result: { status: 'SUCCESS' } } })
  expect(await server.stop()).toEqual([0, null])
})
