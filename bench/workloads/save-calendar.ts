import assert from 'node:assert/strict'
import { createJobs, jobInput, mutate } from '../rig/api.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { dailyJob, restingJobs } from '../rig/jobs.ts'
import { format, percentile, range } from '../rig/numbers.ts'
import { size } from '../rig/options.ts'
import { startReceiver } from '../rig/receiver.ts'
import { multiplyJobs, onPostgres } from '../rig/seed.ts'
import { sleepUntil } from '../rig/time.ts'
import type { Trial, Workload } from '../rig/workload.ts'

const JOBS = size(100_000, 500)
const COPIES = 100
const SPAN_MS = size(20_000, 1000)
const SETUP_MS = size(30_000, 8000)
const PROBE_EVERY_MS = 50
const DAY_MS = 86_400_000

const period = (from: number, ms: number) => ({ from: new Date(from), until: new Date(from + ms) })

/** Jobs of the same calendar fire 20 times a second, for a span before the save and one after it. It frees one more, and blocks another. */
const trial: Trial = {
  name: `cronfire, saving a calendar of ${format(JOBS)} jobs`,
  system: 'cronfire',
  async measure(scope) {
    const [server, receiver] = await Promise.all([startCronfire(scope), startReceiver(scope)])
    const sql = onPostgres(server.postgres.url)
    const save = async (...periods: object[]) =>
      (
        await mutate<{ calendar: { id: string } }>(
          server,
          'saveCalendar',
          { name: 'Freeze', periods },
          'calendar { id }',
        )
      ).calendar.id
    const saveAt = Date.now() + SETUP_MS + SPAN_MS
    const except = { calendarIds: [await save(period(saveAt + SPAN_MS / 2 + 1, 1))] }
    const resting = restingJobs(JOBS / COPIES, receiver.origin())
    await createJobs(
      server,
      resting.map((job) => ({ ...jobInput(job), except })),
    )
    await multiplyJobs(sql, COPIES)

    const probes = range((2 * SPAN_MS) / PROBE_EVERY_MS).map((index) =>
      dailyJob(JOBS + index, saveAt - SPAN_MS + index * PROBE_EVERY_MS, receiver.origin()),
    )
    const [freed, blocked] = [1, 2].map((nth) => dailyJob(-nth, saveAt + SPAN_MS / 2 + nth, receiver.origin()))
    assert(freed && blocked)
    const asInterval = (job: typeof freed) => ({
      ...jobInput(job),
      schedule: { interval: { everySeconds: 86_400, startAt: new Date(job.dueAt) } },
      except,
    })
    await createJobs(server, [...probes, freed, blocked].map(asInterval))
    assert(Date.now() < saveAt - SPAN_MS, 'Making the jobs took too long')
    const unsettled = async () => Number((await sql('SELECT count("changedSince") FROM "Calendar"'))[0]?.count)

    await sleepUntil(saveAt)
    const saveMs = await scope.time('save', () => save(period(blocked.dueAt, 1), period(Number(resting[0]?.dueAt), 1)))
    while ((await unsettled()) > 0) await sleepUntil(Date.now() + 250)
    const movedAt = Date.now()
    await receiver.received(probes.length + 1)
    await sleepUntil(saveAt + SPAN_MS + 500)
    const [freedLateness = 0, ...lateness] = await receiver.lateness([freed, ...probes])
    const [moved] = await sql('SELECT count(*) FROM "Lineage" WHERE "dueAt" = $1', [
      new Date(Number(resting[0]?.dueAt) + DAY_MS),
    ])
    assert.equal(Number(moved?.count), JOBS, 'Not every next fire has moved')
    return {
      'save ms': saveMs,
      'all moved ms': movedAt - saveAt,
      'freed fire late ms': freedLateness,
      'p99 before ms': percentile(lateness.slice(0, probes.length / 2), 99),
      'p99 after ms': percentile(lateness.slice(probes.length / 2), 99),
    }
  },
}

export default {
  title: 'a save that moves the next fire of every job, while others fire',
  trials: [trial],
  targets: [
    {
      name: 'p99 added, in ms',
      value: (median) => median(trial, 'p99 after ms') - median(trial, 'p99 before ms'),
      atMost: 50,
    },
  ],
} satisfies Workload
