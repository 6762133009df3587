import { setTimeout as sleep } from 'node:timers/promises'
import { createJobs, jobInput, mutate } from '../rig/api.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { withDueTime } from '../rig/due.ts'
import { dailyJob } from '../rig/jobs.ts'
import { format, range } from '../rig/numbers.ts'
import { size } from '../rig/options.ts'
import { startReceiver } from '../rig/receiver.ts'
import { onPostgres } from '../rig/seed.ts'
import { untilCount } from '../rig/time.ts'
import type { Trial, Workload } from '../rig/workload.ts'

const JOBS = size(10_000, 50)

/** Every job of a herd is refused. One message each must tell Slack and PagerDuty of them all. */
const trial: Trial = {
  name: `cronfire, an outage of ${format(JOBS)} jobs`,
  system: 'cronfire',
  ...withDueTime({ jobs: JOBS, createMs: 0.5 }, async (scope, createDue) => {
    const [server, receiver] = await Promise.all([startCronfire(scope), startReceiver(scope)])
    const sql = onPostgres(server.postgres.url)
    for (const [format, secret] of [['SLACK'], ['PAGERDUTY', 'k'.repeat(32)]]) {
      const input = { name: format, format, secret, url: `${receiver.origin()}/told/${format}` }
      await mutate(server, 'saveChannel', input, 'channel { id }')
    }
    const refused = (dueAt: number) => (index: number) =>
      jobInput({ ...dailyJob(index, dueAt, receiver.origin()), path: '/missing' })
    const { dueAt } = await createDue((dueAt) => createJobs(server, range(JOBS).map(refused(dueAt))))

    await sleep(dueAt - Date.now())
    const opened = async () => Number((await sql('SELECT count(*) FROM "Incident"'))[0]?.count)
    await untilCount('incidents were opened', JOBS, opened)
    const [last] = await sql('SELECT extract(epoch FROM max("openedAt")) * 1000 AS at FROM "Incident"')
    const lastLossAt = Number(last?.at)
    const told = async () => Number((await sql('SELECT count("toldAt") FROM "Notice"'))[0]?.count)
    await untilCount('channels were told of incidents', 2 * JOBS, told)
    await untilCount('messages arrived', 2, () => receiver.count('/told'))
    const messages = await receiver.arrivals('/told')
    return {
      'losses/s': (1000 * JOBS) / (lastLossAt - dueAt),
      'told after ms': Math.max(...messages.map(({ at }) => at)) - lastLossAt,
      'messages a channel': messages.length / 2,
    }
  }),
}

export default {
  title: 'a herd that fails, and the messages that tell of it',
  trials: [trial],
  targets: [{ name: 'messages a channel', value: (median) => median(trial, 'messages a channel'), atMost: 1 }],
} satisfies Workload
