import { expect, test } from 'vitest'
import { listenInSlack, startFickleJob, startPagerDuty, untilTold } from '../../support/alerts.ts'
import { DAY, HOUR, MINUTE, until } from '../../support/api.ts'
import { cancelJob, createJobs } from '../../support/jobs.ts'
import { startReceiver } from '../../support/receiver.ts'
import { codesOf, notificationsOf, runNow, update } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'
import { signIn } from '../../support/tenants.ts'

const INCIDENT = 'id kind losses flapping ending summary acknowledgedBy { id }'
const incidentsOf = async (api) =>
  (await api.query(`{ incidents { nodes { ${INCIDENT} } } }`)).incidents.nodes.reverse()

/** `heard` gives the first sentence of each new message. */
async function start(definition = {}) {
  const server = await startServer()
  const texts = await listenInSlack(server)
  const heard = async () => (await texts()).map((text) => text.split('. ')[0])
  const fickle = await startFickleJob(server, definition)
  /** The job fires once for all that it misses meanwhile. */
  async function pass(ms) {
    await server.advance(ms)
    const busy = 'SELECT FROM "Lineage" WHERE "dueAt" <= cronfire_now() OR "openFires" > 0'
    await until(async () => (await server.sql(busy)).length === 0)
  }
  return { server, heard, pass, ...fickle }
}

test('people hear once of a failing job, then daily until it is acknowledged, and once of its recovery', async () => {
  const { server, heard, pass, job, next } = await start()
  await next(400)
  expect(await heard()).toEqual(['payroll is failing'])
  await update(server, job, { name: 'wages' })
  await next(404)
  expect(await heard()).toEqual([])
  await pass(DAY)
  expect(await heard()).toEqual(['wages is still failing'])

  const [{ id }] = await incidentsOf(server)
  const editor = await server.principal('EDITOR')
  for (const api of [editor, server]) await api.mutate('acknowledgeIncident', { id })
  await pass(DAY)
  expect(await heard()).toEqual([])
  await next(200)
  expect(await heard()).toEqual(['wages has recovered'])
  expect(await incidentsOf(server)).toMatchObject([
    { losses: 4, ending: 'RECOVERED', summary: expect.stringContaining('404'), acknowledgedBy: { id: editor.id } },
  ])
  expect((await notificationsOf(server)).map(({ kind }) => kind)).toEqual([...Array(4).fill('LOSS'), 'RECOVERY'])
  expect(await server.sql('SELECT FROM "Notice"')).toEqual([])
  await server.advance(-DAY)
  expect(await server.query('{ incidents(open: true) { totalCount } }')).toEqual({ incidents: { totalCount: 0 } })
  expect(await incidentsOf(server)).toMatchObject([{ ending: 'RECOVERED' }])
})

test('a job that flaps is heard of as that, and recovers once it has stayed well', { tags: 'long' }, async () => {
  const { server, heard, next } = await start()
  const messages = []
  for (const status of [400, 200, 400, 200, 400, 200, 400, 200, 200, 200]) {
    await next(status)
    messages.push(...(await heard()))
  }
  const [failing, recovered] = ['payroll is failing', 'payroll has recovered']
  expect(messages).toEqual([failing, recovered, `${failing} on and off`, recovered])
  expect(await incidentsOf(server)).toMatchObject([{ losses: 1 }, { losses: 3, flapping: true, ending: 'RECOVERED' }])
  // The first of these falls just as the recovery ceases to be recent.
  await next(200)
  await next(200)
  expect(await server.sql('SELECT incident FROM "Lineage"')).toEqual([{ incident: null }])
})

test('a pause or a cancel ends an incident, but the automatic pause only its reminders', { tags: 'long' }, async () => {
  const { server, heard, pass, job, next } = await start({ policy: { pauseAfterLosses: 2, pauseAfterSeconds: 0 } })
  const setEnabled = (enabled) => server.mutate('setCronJobEnabled', { id: job.id, enabled })
  const messages = []
  const steps = [
    () => next(400),
    () => setEnabled(false),
    () => setEnabled(true).then(() => next(400)),
    () => next(400),
    () => pass(2 * DAY),
    () => setEnabled(true),
    () => next(400).then(async () => cancelJob(server, await server.job(job.id))),
  ]
  for (const step of steps) {
    await step()
    messages.push(await heard())
  }
  expect(messages).toEqual([
    ['payroll is failing'],
    ['payroll was paused'],
    ['payroll is failing'],
    [expect.stringMatching(/^payroll: paused after 2 losses/)],
    [],
    ['payroll was resumed'],
    ['payroll failed and was cancelled'],
  ])
})

test('a mute holds back all but an end, and what still fails after it is heard', { tags: 'long' }, async () => {
  const { server, heard, pass, job, next } = await start({ labels: ['db'] })
  const mute = async (input, api = server) => (await api.mutate('mute', input, 'mute { id }')).mute
  const first = await mute({ label: 'db', until: server.inMs(HOUR) })
  expect(await mute({ label: ' db ', until: server.inMs(8 * HOUR) })).toEqual(first)
  expect(await server.job(job.id, 'mute { id }')).toEqual({ mute: first })
  for (const status of [400, 200, 200, 200, 400]) await next(status)
  await runNow(server, job)
  expect(await heard()).toEqual([])
  await pass(4 * HOUR)
  expect(await heard()).toEqual(['payroll is failing'])

  const ofJob = await mute({ cronJobId: job.id, until: server.inMs(9 * DAY) })
  await update(server, job, { labels: [] })
  await pass(2 * DAY)
  expect(await heard()).toEqual([])
  await mute({ label: 'db', until: server.inMs(DAY) }, await signIn(server, 'alice'))
  await server.mutate('unmute', ofJob)
  expect(await heard()).toEqual(['payroll is still failing'])
  await mute({ cronJobId: job.id, until: server.inMs(DAY) })
  await next(200)
  expect(await heard()).toEqual(['payroll has recovered'])

  const until = server.inMs(DAY)
  for (const input of [{ until }, { label: 'db', cronJobId: job.id, until }, { label: 'db', until: server.inMs(-1) }]) {
    expect(codesOf(await server.attempt('mute', input))).toEqual(['INVALID_INPUT'])
  }
})

test('a one-time job that was missed is heard of, although skips are not', async () => {
  const server = await startServer()
  const heard = await listenInSlack(server)
  const policy = { missed: 'SKIP' }
  await server.createJob({ name: 'hourly', policy })
  const job = await server.createJob({ name: 'launch', schedule: { once: { runAt: server.inMs(HOUR) } }, policy })
  await server.downFor(HOUR + 10 * MINUTE)
  await until(async () => (await notificationsOf(server)).length === 2)
  expect(await heard()).toEqual([
    expect.stringMatching(/^launch failed and has ended. Its fire was skipped because no/),
  ])
  await server.advance(DAY)
  expect(await heard()).toEqual([])
  expect(await server.job(job.id, 'incident { id }')).toEqual({ incident: null })
})

test('an outage is one message grouped by cause and one page, and so is its recovery', { tags: 'long' }, async () => {
  const server = await startServer()
  const heard = await listenInSlack(server)
  const pager = await startPagerDuty()
  await server.mutate('saveChannel', pager.channel)
  let isUp = false
  const { url } = await startReceiver(({ path }, response) => response.writeHead(isUp ? 200 : +path.slice(1)).end())
  const schedule = { interval: { everySeconds: 3600, startAt: server.inMs(HOUR) } }
  const jobOf = (_, n) => ({ name: `job ${n}`, schedule, target: { webhook: { url: `${url}/${n < 3 ? 404 : 400}` } } })
  await createJobs(server, Array.from({ length: 1000 }, jobOf))
  async function round(fires) {
    await server.advance(HOUR)
    await until(async () => (await server.sql(`SELECT FROM "Fire" WHERE status = 'FINISHED'`)).length === fires)
    await untilTold(server)
    return (await heard()).map((text) => text.match(/^\d+ jobs.*/gm))
  }
  const cause = (status) => `fire of each failed at its target (HTTP ${status} from ${url}).`
  expect(await round(1000)).toEqual([
    [`997 jobs are failing. The ${cause(400)}`, `3 jobs are failing. The ${cause(404)}`],
  ])
  expect(pager.events).toMatchObject([{ event_action: 'trigger', payload: { summary: '1,000 jobs are failing' } }])
  isUp = true
  expect(await round(2000)).toEqual([
    [
      `997 jobs have recovered. Before that, the ${cause(400)}`,
      `3 jobs have recovered. Before that, the ${cause(404)}`,
    ],
  ])
  expect([pager.events.length, pager.alerts.size]).toEqual([2, 0])
})
