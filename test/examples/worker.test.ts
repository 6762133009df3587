import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { QUICK_HEARTBEATS, serverWithAgent } from '../client/support.ts'
import { freePort } from '../support/daemon.ts'
import { findProgram } from '../support/programs.ts'

const python = findProgram('python3')

function startWorker({ url, token }) {
  const child = spawn(python, ['examples/worker.py'], { env: { CRONFIRE_URL: url, CRONFIRE_TOKEN: token } })
  onTestFinished(() => void child.kill('SIGKILL'))
  const complained = once(child.stderr, 'readable')
  return { child, complained, errors: text(child.stderr), exited: once(child, 'exit') }
}

test.skipIf(!python)(
  'the Python worker reports, heartbeats, heeds a stop and rides out a restart',
  { tags: 'long' },
  async () => {
    const { server, access, fireAgentJob, awaitField } = await serverWithAgent()
    const worker = startWorker(access)
    const resultOf = async (payload) => awaitField(await fireAgentJob({ payload }), 'result')
    expect(await resultOf({ texts: ['a b', 'ç'] })).toMatchObject({ status: 'SUCCESS', output: { words: 3 } })
    expect(await resultOf({})).toMatchObject({ status: 'FAILED', summary: "KeyError('texts')" })

    const long = await fireAgentJob({ payload: { texts: Array(500).fill('a'), pause: 0.2 }, policy: QUICK_HEARTBEATS })
    expect(await awaitField(long, 'progressNote', 'progressNote')).toMatch(/^Counted \d+ of 500$/)
    await server.restart()
    await server.confirm('stopFire', { id: long.id })
    expect(await awaitField(long, 'lateResult')).toMatchObject({ status: 'PARTIAL' })

    const last = await fireAgentJob({ payload: { texts: ['a'], pause: 1 } })
    await awaitField(last, 'startedAt')
    worker.child.kill('SIGTERM')
    expect(await worker.exited).toEqual([0, null])
    expect((await server.fire(last.id)).result.status).toBe('SUCCESS')

    const stranger = startWorker({ ...access, token: 'wrong' })
    expect([await stranger.exited, await stranger.errors]).toEqual([
      [1, null],
      expect.stringContaining('UNAUTHENTICATED'),
    ])
  },
)

test.skipIf(!python)('an idle Python worker stops when told to, also while the server is away', async () => {
  const { child, complained, exited } = startWorker({ url: `http://127.0.0.1:${await freePort()}`, token: 'any' })
  await complained
  child.kill('SIGTERM')
  expect(await exited).toEqual([0, null])
})
