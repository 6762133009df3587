import assert from 'node:assert/strict'
import { MESSAGE, type OpenQueue, type Queueing } from '../peers/peer.ts'
import type openAgent from '../processes/agent.ts'
import { countNodes, countSuccesses, createAgent, createJobs } from '../rig/api.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { chunks, format, range } from '../rig/numbers.ts'
import { type System, size } from '../rig/options.ts'
import { startProcess } from '../rig/process.ts'
import type { Scope } from '../rig/scope.ts'
import { onPostgres } from '../rig/seed.ts'
import { freshPostgres, freshRedis, type Store } from '../rig/stores.ts'
import { untilCount } from '../rig/time.ts'
import { cpuSeconds } from '../rig/usage.ts'
import { ratio, ratioToBest, type Trial, type Workload } from '../rig/workload.ts'

const MANY = size(20_000, 20)
const FEW = MANY / 10
const WARM_UP = size(4000, 5)

interface Queue extends Queueing {
  store: Store
  /** Of the worker, and of the server if there is one. */
  pids: number[]
  /** Counts the completions one by one, where `completed` reads a running total. */
  listed?(): Promise<number>
}

const queueTrial = (
  system: System,
  count: number,
  start: (scope: Scope) => Promise<Queue>,
  variant?: string,
): Trial => ({
  name: [system, `${format(count)} queued`, variant].filter(Boolean).join(', '),
  system,
  async measure(scope) {
    const queue = await start(scope)
    const used = () => [queue.store.pid, ...queue.pids].reduce((sum, pid) => sum + cpuSeconds(pid), 0)
    async function round(phase: string, more: number, total: number) {
      await queue.enqueue(more)
      // As autovacuum would in time. Without statistics some of the peers' statements read the whole queue.
      if (queue.store.url.startsWith('postgres')) await onPostgres(queue.store.url)('ANALYZE')
      const before = used()
      const ms = await scope.time(phase, async () => {
        await queue.startWorker()
        await untilCount('completions were stored', total, queue.completed)
      })
      const cpu = used() - before
      await queue.stopWorker()
      return { 'per second': (more * 1000) / ms, 'ms each': ms / more, 'CPU µs each': (cpu * 1e6) / more }
    }
    await round('warm up', WARM_UP, WARM_UP)
    const figures = await round('work', count, WARM_UP + count)
    assert.equal(await (queue.listed ?? queue.completed)(), WARM_UP + count, 'Not every completion is stored')
    return figures
  },
})

const ours = (module: string, concurrency: number) => async (scope: Scope) => {
  const server = await startCronfire(scope)
  const { id, ...agent } = await createAgent(server)
  const worker = await startProcess<typeof openAgent>(scope, `processes/${module}.ts`, { ...agent, concurrency })
  const target = { agent: { agentId: id, message: MESSAGE } }
  const waiting = `SELECT count(*) FROM "Task" WHERE state = 'OFFERED'`
  return {
    store: server.postgres,
    pids: [server.pid, worker.pid],
    async enqueue(count) {
      // Daily jobs, as a once job would also have to be completed.
      for (const some of chunks(range(count), 500)) {
        const schedule = { interval: { everySeconds: 86_400, startAt: new Date(Date.now() + 5000) } }
        await createJobs(
          server,
          some.map((index) => ({ name: `job-${index}`, schedule, target })),
        )
      }
      await untilCount(
        'fires wait',
        count,
        async () => Number((await onPostgres(server.postgres.url)(waiting))[0]?.count),
        200,
      )
    },
    startWorker: worker.remote.startWorker,
    stopWorker: worker.remote.stopWorker,
    completed: () => countSuccesses(server),
    listed: () => countNodes(server, 'fires', 'filter: { resultStatus: [SUCCESS] }'),
  } satisfies Queue
}

const rival = (system: System, module: string, concurrency: number, startStore = freshPostgres) =>
  queueTrial(system, MANY, async (scope) => {
    const store = await startStore(scope)
    const settings = { url: store.url, concurrency }
    const { remote, pid } = await startProcess<OpenQueue>(scope, `peers/queues/${module}.ts`, settings)
    const { enqueue, startWorker, stopWorker, completed } = remote
    return { store, pids: [pid], enqueue, startWorker, stopWorker, completed }
  })

const runtime = ours('agent', 2000)
const many = queueTrial('cronfire', MANY, runtime)
const few = queueTrial('cronfire', FEW, runtime)
const rivals = [
  rival('pg-boss', 'pg-boss', 2000),
  rival('bullmq-redis', 'bullmq', 500, freshRedis),
  { ...rival('bullmq-postgres', 'bullmq', 30), once: true },
  rival('graphile-worker', 'graphile-worker', 24),
]

export default {
  title: 'queued work, until a worker that does nothing has taken all of it and every completion is stored',
  trials: [many, few, queueTrial('cronfire', FEW, ours('plain-agent', 100), 'a request for each report'), ...rivals],
  targets: [
    { name: 'per second ÷ the best peer’s', value: ratioToBest('per second', many, rivals), atLeast: 2 },
    { name: 'ms each, tenfold ÷ small', value: ratio('ms each', many, few), atMost: 1.1 },
  ],
} satisfies Workload
