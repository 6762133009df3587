import { setTimeout as sleep } from 'node:timers/promises'
import pg from 'pg'
import { cronfire, schedulerOf } from '../rig/contenders.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { type Bystander, herdTrial } from '../rig/herd.ts'
import { percentile } from '../rig/numbers.ts'
import { size } from '../rig/options.ts'
import { sleepUntil } from '../rig/time.ts'
import type { Workload } from '../rig/workload.ts'

const LOOK_EVERY_MS = 10

/** Outcomes are stored in the order of their replies, so the nth reply is durable once n outcomes can be read. */
const watchOutcomes =
  (client: pg.Client): Bystander =>
  (dueAt) => {
    const storedAt: number[] = []
    let done = false
    async function watch() {
      await sleepUntil(dueAt)
      for (let isLast = false; !isLast; await sleep(LOOK_EVERY_MS)) {
        isLast = done
        const { rows } = await client.query('SELECT coalesce(sum(fires), 0)::int AS stored FROM "Tally"')
        for (const now = Date.now(); storedAt.length < rows[0].stored; ) storedAt.push(now)
      }
    }
    const watching = watch()
    return async () => {
      done = true
      await watching
      const { rows } = await client.query<{ at: Date }>('SELECT "finishedAt" AS at FROM "Fire" ORDER BY 1')
      const waits = rows.map(({ at }, index) => (storedAt[index] ?? Number.NaN) - +at)
      return { 'durable p50 ms': percentile(waits, 50), 'durable at worst ms': percentile(waits, 100) }
    }
  }

const herd = herdTrial(
  {
    ...cronfire,
    async start(scope) {
      const server = await startCronfire(scope)
      const client = new pg.Client(server.postgres.url)
      await client.connect()
      scope.defer(() => client.end())
      return { ...(await schedulerOf(server, server.postgres)), bystander: watchOutcomes(client) }
    },
  },
  { jobs: size(40_000, 50), variant: 'watched' },
)

const ours = { ...herd, once: true }

export default {
  title: 'how long each outcome of a large herd waits, from its reply until it can be read',
  trials: [ours],
  targets: [{ name: 'the longest wait, ms', value: (median) => median(ours, 'durable at worst ms'), atMost: 250 }],
} satisfies Workload
