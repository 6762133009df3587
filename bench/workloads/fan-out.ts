import type openPlainYoga from '../processes/plain-yoga.ts'
import { createJobs, type Endpoint, jobInput } from '../rig/api.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { restingJobs } from '../rig/jobs.ts'
import { format, range } from '../rig/numbers.ts'
import { type System, size } from '../rig/options.ts'
import { startProcess } from '../rig/process.ts'
import { startReceiver } from '../rig/receiver.ts'
import type { Scope } from '../rig/scope.ts'
import { startSubscribers } from '../rig/subscribers.ts'
import { ratio, type Trial, type Workload } from '../rig/workload.ts'

const SUBSCRIBERS = size(1000, 10)
const EVENTS = size(50, 3)
const ONE_BY_ONE = size(200, 3)

type Start = (scope: Scope) => Promise<Endpoint & { subscribed?(count: number): Promise<unknown> }>

const fanOutTrial = (system: System, start: Start): Trial => ({
  name: `${system}, ${format(SUBSCRIBERS)} subscribers`,
  system,
  async measure(scope) {
    const origin = (await startReceiver(scope)).origin()
    const server = await start(scope)
    const { received } = await startSubscribers(scope, server, {
      count: SUBSCRIBERS,
      field: 'cronJobChanged',
      selection: 'cursor cronJob { id name status nextFireAt }',
      marker: '"cronJobChanged"',
    })
    // Events in memory are lost to whoever subscribes too late.
    await server.subscribed?.(SUBSCRIBERS)

    let published = 0
    async function publish(events: number, times: number) {
      for (const _ of range(times)) {
        await createJobs(server, restingJobs(events, origin).map(jobInput))
        published += events
        await received(published)
      }
    }
    await publish(1, EVENTS)
    const perSecond = async (phase: string, events: number, times: number) =>
      (events * times * SUBSCRIBERS * 1000) / (await scope.time(phase, () => publish(events, times)))
    return {
      'one by one, events/s': await perSecond('one by one', 1, ONE_BY_ONE),
      'in a burst, events/s': await perSecond('burst', EVENTS, 1),
    }
  },
})

const ours = fanOutTrial('cronfire', startCronfire)
const inMemory = (system: System, module: string) =>
  fanOutTrial(system, async (scope) => {
    const { remote } = await startProcess<typeof openPlainYoga>(scope, module, {})
    return { url: await remote.url(), token: 'none', subscribed: remote.subscribed }
  })
const plain = inMemory('yoga', 'processes/plain-yoga.ts')
const limit = inMemory('sockets', 'processes/bare-sockets.ts')

export default {
  title: 'from a mutation until every subscriber has its event',
  trials: [ours, plain, limit],
  targets: ['one by one, events/s', 'in a burst, events/s'].map((figure) => ({
    name: `${figure} ÷ plain Yoga’s`,
    value: ratio(figure, ours, plain),
    atLeast: 2,
  })),
} satisfies Workload
