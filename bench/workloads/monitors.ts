import assert from 'node:assert/strict'
import type openPinger from '../processes/pinger.ts'
import { countNodes, countSuccesses, mutate } from '../rig/api.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { noticeMs, withDueTime } from '../rig/due.ts'
import { HERD, mainHerd } from '../rig/herd.ts'
import { dailyAt } from '../rig/jobs.ts'
import { chunks, format, range } from '../rig/numbers.ts'
import { startProcess } from '../rig/process.ts'
import { sleepUntil } from '../rig/time.ts'
import { usageOf } from '../rig/usage.ts'
import { ratio, type Trial, type Workload } from '../rig/workload.ts'

const CONNECTIONS = 1000

type Created = { cronJobs: { target: { url: string } }[] }

const pings = (variant: string, reconnects: boolean): Trial => ({
  name: `cronfire, ${format(HERD)} monitors, ${variant}`,
  system: 'cronfire',
  ...withDueTime({ jobs: HERD, createMs: 0.4 }, async (scope, createDue) => {
    const server = await startCronfire(scope)
    const settings = { port: Number(new URL(server.url).port), connections: CONNECTIONS, reconnects }
    const { remote } = await startProcess<typeof openPinger>(scope, 'processes/pinger.ts', settings)
    const paths: string[] = []
    const { dueAt } = await createDue(async (dueAt) => {
      const all = range(HERD).map((n) => ({
        name: `job-${n}`,
        schedule: { cron: dailyAt(dueAt) },
        target: { ping: {} },
      }))
      for (const jobs of chunks(all, 1000)) {
        const selection = 'cronJobs { target { ... on PingTarget { url } } }'
        const { cronJobs } = await mutate<Created>(server, 'createCronJobs', { jobs }, selection)
        paths.push(...cronJobs.map(({ target }) => new URL(target.url).pathname))
      }
    })

    await sleepUntil(dueAt - noticeMs(HERD))
    const usedSince = await usageOf({ pid: server.pid, store: server.postgres })
    const answering = remote.pingAll(paths, dueAt)
    await sleepUntil(dueAt)
    await scope.time('ping', () => answering)
    const storedMs = (await answering) - dueAt
    const used = await usedSince()
    assert.equal(await countSuccesses(server), HERD, 'A ping was answered and not stored')
    const scheduled = await countNodes(server, 'fires', 'filter: { resultStatus: [SUCCESS], manual: false }')
    assert.equal(scheduled, HERD, 'A ping did not count for its occurrence')
    return {
      'stored ms': storedMs,
      'stored/s': (HERD * 1000) / storedMs,
      'CPU µs/fire': (used.cpuSeconds * 1e6) / HERD,
    }
  }),
})

const [kept, fresh] = [pings('over kept connections', false), pings('a connection each', true)]

export default {
  title: 'monitors that all ping as they come due',
  trials: [kept, fresh, mainHerd.ours],
  targets: [
    { name: 'stored/s ÷ the plain herd’s', value: ratio('stored/s', kept, mainHerd.ours), atLeast: 0.5 },
    { name: 'the same, with a connection each', value: ratio('stored/s', fresh, mainHerd.ours), atLeast: 0.5 },
  ],
} satisfies Workload
