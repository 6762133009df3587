import { setTimeout as sleep } from 'node:timers/promises'
import type openTenantSubscribers from '../processes/tenant-subscribers.ts'
import { call, createJobs, jobInput } from '../rig/api.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { restingJobs } from '../rig/jobs.ts'
import { format, range } from '../rig/numbers.ts'
import { size } from '../rig/options.ts'
import { startProcess } from '../rig/process.ts'
import { startReceiver } from '../rig/receiver.ts'
import type { Scope } from '../rig/scope.ts'
import { editorOf, keyOf, seedTenants } from '../rig/tenants.ts'
import { usageOf } from '../rig/usage.ts'
import { ratio, type Trial, type Workload } from '../rig/workload.ts'

const TENANTS = size(10_000, 20)
const BUSY = size(100, 2)
const EVENTS = size(1000, 10)
const REST_MS = size(4000, 100)

/** A server on which the first `count` tenants are subscribed. */
async function subscribed(scope: Scope, count: number) {
  const server = await startCronfire(scope)
  await seedTenants(server, TENANTS)
  const jobs = restingJobs(1, (await startReceiver(scope)).origin()).map(jobInput)
  const { remote } = await startProcess<typeof openTenantSubscribers>(scope, 'processes/tenant-subscribers.ts', {})
  const subscribers = range(count).map((number) => ({ ...editorOf(server, number), key: keyOf(number) }))
  await remote.add(subscribers, await call<string>(server, '{ eventCursor }'))

  let published = 0
  async function publish(tenants: number[]) {
    for (const number of tenants) {
      await createJobs(editorOf(server, number), jobs)
      await remote.received(++published)
    }
  }

  async function cost(phase: string, work: () => Promise<unknown>) {
    const usedSince = await usageOf({ pid: server.pid, store: server.postgres })
    const ms = await scope.time(phase, work)
    return { ms, cpuMs: (await usedSince()).cpuSeconds * 1000 }
  }

  const busy = () => publish(range(EVENTS).map((index) => index % BUSY))
  await busy()
  const rest = await cost('rest', () => sleep(REST_MS))
  const { ms, cpuMs } = await cost('events', busy)
  // Those who had nothing so far were listening.
  await publish(range(BUSY).map((index) => count - 1 - index))
  const restShare = rest.cpuMs / rest.ms
  return {
    'CPU µs/event': ((cpuMs - restShare * ms) * 1000) / EVENTS,
    'ms/event': ms / EVENTS,
    'CPU % at rest': restShare * 100,
  }
}

const [few, all] = [BUSY, TENANTS].map(
  (count): Trial => ({
    name: `${format(count)} tenants subscribed, ${format(BUSY)} of them busy`,
    system: 'cronfire',
    once: true,
    measure: (scope) => subscribed(scope, count),
  }),
) as [Trial, Trial]

export default {
  title: "what a tenant's event costs, while other tenants listen for theirs",
  trials: [few, all],
  targets: [
    { name: 'CPU for an event ÷ that without the others', value: ratio('CPU µs/event', all, few), atMost: 1.1 },
  ],
} satisfies Workload
