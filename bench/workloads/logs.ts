import assert from 'node:assert/strict'
import { confirmed, createAgent, createJobs } from '../rig/api.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { format, range } from '../rig/numbers.ts'
import { size } from '../rig/options.ts'
import { scaling } from '../rig/scaling.ts'
import type { Trial } from '../rig/workload.ts'

const built = new URL('../../dist/client/index.js', import.meta.url).href
const { createClient, startAgent }: typeof import('../../src/client/index.ts') = await import(built)

const LINE_BYTES = 100
const LINES = size(15_000, 100)
const FIRES = size(4, 1)

const lineOf = (index: number) =>
  `${index} copied the rows of table_${(index * 7919) % 100_003}`.padEnd(LINE_BYTES - 1, '.')

/** Fires of one job log side by side, while a subscriber follows the job. */
const trial = (lines: number): Trial => ({
  name: `cronfire, logs of ${format(lines)} lines`,
  system: 'cronfire',
  async measure(scope) {
    const server = await startCronfire(scope)
    const { id: agentId, ...access } = await createAgent(server)
    const client = createClient(server)

    async function round(phase: string, count: number) {
      const schedule = { cron: { expression: '0 0 29 2 *' } }
      const target = { agent: { agentId, message: 'log' } }
      const [id = ''] = await createJobs(server, [{ name: phase, schedule, target, policy: { overlap: 'ALLOW' } }])
      for (const _ of range(FIRES)) await confirmed(server, 'runCronJobNow', { id, version: 1 })
      return scope.time(phase, async () => {
        const agent = startAgent({
          ...access,
          concurrency: FIRES,
          waitSeconds: 1,
          handler({ log }) {
            for (let index = 0; index < count; index++) log(lineOf(index))
            return { status: 'SUCCESS' }
          },
        })
        let bytes = 0
        for await (const { text, droppedBytes } of client.logAppended({ id })) {
          assert.equal(droppedBytes, 0)
          bytes += text.length
          if (bytes >= FIRES * count * LINE_BYTES) break
        }
        assert.equal(bytes, FIRES * count * LINE_BYTES)
        const stopped = agent.stop()
        scope.defer(() => stopped)
      })
    }

    await round('warm up', 2 * LINES)
    const ms = await round('log', lines)
    const mebibytes = (FIRES * lines * LINE_BYTES) / 2 ** 20
    return { 'MiB/s': (mebibytes * 1000) / ms, 'lines/s': (FIRES * lines * 1000) / ms, 'ms a MiB': ms / mebibytes }
  },
})

export default scaling(`${FIRES} fires that log at once, until a subscriber has every line`, LINES, trial, ['ms a MiB'])
