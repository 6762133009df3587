import assert from 'node:assert/strict'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { openBackend } from '../../src/db/open-database.ts'
import { call, createJobs, jobInput } from '../rig/api.ts'
import { type Contender, peers, type Scheduler } from '../rig/contenders.ts'
import { serve } from '../rig/cronfire.ts'
import { restingJobs } from '../rig/jobs.ts'
import { format } from '../rig/numbers.ts'
import { type System, size } from '../rig/options.ts'
import { startReceiver } from '../rig/receiver.ts'
import type { Scope } from '../rig/scope.ts'
import { multiplyJobs, onPostgres } from '../rig/seed.ts'
import { freshPostgres } from '../rig/stores.ts'
import { cpuSeconds, residentMegabytes } from '../rig/usage.ts'
import { ratio, type Trial, type Workload } from '../rig/workload.ts'

const FEW = size(10_000, 20)
const MANY = size(1_000_000, 2000)
/** V8 goes on compiling the embedded database for most of a minute. */
const SETTLING_SECONDS = size(60, 0)
/** As long as the slowest poll of any system. */
const SECONDS = size(30, 1)

type Start = (scope: Scope, origin: string) => Promise<Pick<Scheduler, 'pid' | 'store'>>

const restTrial = (system: System, jobs: number, start: Start, variant?: string): Trial => ({
  name: [system, `${format(jobs)} at rest`, variant].filter(Boolean).join(', '),
  system,
  once: true,
  async measure(scope) {
    const receiver = await startReceiver(scope)
    const { pid, store } = await start(scope, receiver.origin())
    await sleep(SETTLING_SECONDS * 1000)
    const used = () => cpuSeconds(pid) + (store ? cpuSeconds(store.pid) : 0)
    const before = used()
    await scope.time('rest', () => sleep(SECONDS * 1000))
    const figures = { '% of a core': (100 * (used() - before)) / SECONDS, 'server MB': residentMegabytes(pid) }
    assert.deepEqual(await receiver.arrivals(), [], 'A job fired although none was due')
    return figures
  },
})

async function multiplyEmbedded(directory: string, times: number) {
  const { pool, close } = await openBackend(join(directory, '.cronfire'))
  await multiplyJobs(async (text, values) => (await pool.query(text, values)).rows, times).finally(close)
}

const ours = (jobs: number, variant?: 'embedded') =>
  restTrial(
    'cronfire',
    jobs,
    async (scope, origin) => {
      const store = variant ? undefined : await freshPostgres(scope)
      const directory = await scope.directory()
      const originals = Math.min(jobs, 1000)
      const first = await serve(scope, directory, store)
      await createJobs(first, restingJobs(originals, origin).map(jobInput))
      await first.stop()
      await (store
        ? multiplyJobs(onPostgres(store.url), jobs / originals)
        : multiplyEmbedded(directory, jobs / originals))
      const server = await serve(scope, directory, store)
      assert.deepEqual(await call(server, '{ cronJobs { totalCount } }'), { totalCount: jobs })
      return { pid: server.pid, store }
    },
    variant,
  )

const rival = (contender: Contender) =>
  restTrial(contender.system, FEW, async (scope, origin) => {
    const scheduler = await contender.start(scope)
    await scheduler.create(restingJobs(FEW, origin))
    await scheduler.begin()
    return scheduler
  })

const many = ours(MANY)
const few = ours(FEW)
// Its process also holds the database's cache, which ten thousand jobs do not fill.
const embedded = { many: ours(MANY, 'embedded'), few: ours(size(100_000, 20), 'embedded') }

export default {
  title: 'CPU of server and database while nothing is due',
  together: true,
  trials: [many, few, embedded.many, embedded.few, ...peers.map(rival)],
  targets: [
    { name: '% of a core', value: (median) => median(many, '% of a core'), atMost: 1 },
    { name: 'server MB', value: (median) => median(many, 'server MB'), atMost: 200 },
    { name: 'memory ÷ that with a hundredth of the jobs', value: ratio('server MB', many, few), atMost: 1.1 },
    { name: 'embedded: % of a core', value: (median) => median(embedded.many, '% of a core'), atMost: 1 },
    { name: 'embedded: server MB', value: (median) => median(embedded.many, 'server MB'), atMost: 300 },
    {
      name: 'embedded: memory ÷ that with a tenth of the jobs',
      value: ratio('server MB', embedded.many, embedded.few),
      atMost: 1.1,
    },
  ],
} satisfies Workload
