import { expect, onTestFinished } from 'vitest'
import { startFickleJob } from '../support/alerts.ts'
import { DAY, eventually, HOUR, MINUTE, until } from '../support/api.ts'
import { createJobs, requestConfirmation, versionOf } from '../support/jobs.ts'
import { finishNext, fireNext, letPass, newAgent, runNow, update, yearly } from '../support/runs.ts'
import { signIn } from '../support/tenants.ts'
import { test as base, shows } from './support.ts'

/** All that a page says, apart from the times that its own clock moves, and spent buttons, which keep their place. */
const textOf = (page) =>
  page.evaluate(() => {
    const copy = document.body.cloneNode(true)
    for (const part of copy.querySelectorAll('time, button:disabled')) part.remove()
    return copy.textContent
  })

async function createFailingJobs(server, agent, count) {
  const jobs = await createJobs(server, Array(count).fill({ target: agent.target, schedule: yearly(server) }))
  await fireNext(server, jobs[0])
  for (let reported = 0; reported < count; ) {
    for (const claim of await agent.claim({ limit: count })) reported += Boolean(await agent.report(claim, 'FAILED'))
  }
  return jobs
}

const test = base.extend({
  watch: ({ browser, server }, use) =>
    use(async (path, token, ready) => {
      const page = await browser.newPage()
      onTestFinished(() => page.close())
      await page.goto(`${server.url}${path}#token=${token}`)
      await shows(page.locator('body'), /Live/)
      await shows(page.getByRole('main'), ready)
      /** Makes a change, which the page must show by itself, and just as it does after a reload. */
      page.follows = async (change, expected) => {
        expect(await textOf(page)).not.toMatch(expected)
        await change()
        await expect.poll(() => textOf(page)).toMatch(expected)
        const fresh = await browser.newPage()
        await fresh.goto(`${page.url()}#token=${token}`)
        await eventually(async () => expect(await textOf(page)).toBe(await textOf(fresh)))
        await fresh.close()
      }
      return page
    }),
})

test('whatever changes behind an open page, it comes to show what a reload shows', { timeout: 5 * MINUTE }, async ({
  watch,
  server,
}) => {
  const [agent, person] = [await newAgent(server), await server.principal('EDITOR', { name: 'on-call' })]

  // The oldest of twelve failing jobs is not among the ten that the first page lists.
  const [oldest] = await createFailingJobs(server, agent, 12)
  const overview = await watch('/?status=paused', person.token, /Failing\s+12 jobs/)
  await overview.follows(async () => {
    await runNow(server, oldest)
    await agent.report((await agent.claim())[0])
  }, /Failing11 jobs/)
  await overview.follows(() => server.mutate('saveCalendar', { name: 'Off', weekdays: ['SUNDAY'] }), /Calendars/)
  await overview.follows(() => server.mutate('updatePrincipal', { id: person.id, name: 'day shift' }), /day shift/)
  await overview.close()

  const job = await person.createJob({ name: 'Digest', schedule: yearly(server, 30 * DAY) })
  await server.mutate('setGrant', { cronJobId: job.id, agentId: agent.id, level: 'READ' })
  await server.mutate('setSchedulerSuspended', { suspended: true })
  const details = await watch(`/jobs/${job.id}`, person.token, /cronfire scheduler resume/)
  await details.follows(() => server.mutate('setSchedulerSuspended', { suspended: false }), /has not run yet/)
  await details.follows(() => server.mutate('updatePrincipal', { id: agent.id, name: 'planner' }), /Readplanner/)
  await details.follows(() => update(server, job, { name: 'Weekly digest' }), /Weekly digest/)
  await details.follows(() => server.mutate('updatePrincipal', { id: person.id, role: 'VIEWER' }), /Viewer/)
  const { current } = await server.job(job.id, 'current { id }')
  const agents = await watch(`/jobs/${job.id}`, agent.token, /Weekly digest/)
  await agents.follows(() => server.mutate('setGrant', { cronJobId: current.id, agentId: agent.id }), /no such job/)
  await agents.close()

  const cancel = async () => versionOf(await server.job(current.id))
  await requestConfirmation(server, 'cancelCronJob', await cancel())
  await shows(details.getByRole('banner'), /1\s+waiting/)
  await details.follows(() => server.advance(DAY + HOUR), /^(?!.*1 waiting)/s)
  await details.follows(async () => server.confirm('cancelCronJob', await cancel()), /was cancelled/)
  await details.follows(() => server.mutate('deleteCronJob', { id: job.id }), /no such job/)
  await details.close()

  const run = await agent.startRun()
  const fire = await watch(`/fires/${run.fire.id}`, server.token, /is running/)
  await fire.follows(async () => {
    await letPass(server, HOUR)
    await until(async () => (await server.fire(run.fire.id)).result)
  }, /Timed out/)
  await fire.follows(() => agent.heartbeat(run), /its agent is back/)
  await fire.follows(() => agent.report(run), /Late report/)
  await fire.close()
})

test('so do incidents and mutes, also when they end by the clock', { timeout: 5 * MINUTE }, async ({
  watch,
  server,
}) => {
  const { job, url, next } = await startFickleJob(server, { labels: ['db'], schedule: yearly(server, HOUR) })
  const mute = (subject, ms = HOUR) => server.mutate('mute', { ...subject, until: server.inMs(ms) })
  const list = await watch('/inbox/incidents', server.token, /No open incidents/)
  await list.follows(() => next(400), /Incidents 1.*payroll is failing/)
  const [{ id }] = (await server.query('{ incidents { nodes { id } } }')).incidents.nodes
  await list.follows(() => server.mutate('acknowledgeIncident', { id }), /acknowledged by/)
  await list.follows(() => mute({ label: 'db' }), /· muted.*The label db is muted/)
  await list.close()

  // The list keeps the rows that have ended, so the ends are watched elsewhere.
  const details = await watch(`/jobs/${job.id}/changes`, server.token, /The label db is muted/)
  await details.follows(() => server.advance(2 * HOUR), /^(?!.*is muted)/s)
  await details.follows(() => mute({ cronJobId: job.id }), /payroll is muted/)
  const { mute: held } = await server.job(job.id, 'mute { id }')
  await details.follows(() => server.mutate('unmute', held), /^(?!.*is muted)/s)
  await details.close()

  await server.confirm('cancelCronJob', versionOf(await server.job(job.id)))

  // A job that has ended in failure asks for attention for a day.
  const once = await server.createJob({
    target: { webhook: { url } },
    schedule: { once: { runAt: server.inMs(HOUR) } },
  })
  const inbox = await watch('/inbox', server.token, /Nothing is waiting/)
  await inbox.follows(() => finishNext(server, once), /Incidents 1/)
  const overview = await watch('/?status=paused', server.token, /Failing\s+1 job/)
  await inbox.follows(() => server.advance(DAY + HOUR), /Incidents Notifications/)
  await shows(overview.getByRole('main'), /Failing\s+0 jobs/)
})

test('so does the count of incidents, when one ends that is too old to be listed', async ({ watch, server }) => {
  const agent = await newAgent(server)
  const policy = { warnAfterSeconds: 60, silenceTimeoutSeconds: 86_400, inactivityTimeoutSeconds: 0 }
  const longRun = await agent.startRun({ policy })
  await server.advance(2 * MINUTE)
  const inbox = await watch('/inbox', server.token, /Incidents\s*1/)

  await createFailingJobs(server, agent, 100)
  await expect.poll(() => textOf(inbox)).toMatch(/Incidents 101/)
  await inbox.follows(() => agent.report(longRun), /Incidents 100/)
})

test('so do pools and the usage of tenants', { timeout: 5 * MINUTE }, async ({ watch, server }) => {
  const agent = await newAgent(server)
  const pools = await watch('/pools', server.token, /No pools yet/)
  await pools.follows(() => server.mutate('savePool', { name: 'model', maxRunning: 1 }), /0 running, 0 waiting/)
  const job = await server.createJob({ target: agent.target, schedule: yearly(server, DAY), policy: { pool: 'model' } })
  await pools.follows(() => runNow(server, job), /0 running, 1 waiting/)
  await pools.follows(() => agent.claim(), /1 running, 0 waiting/)
  await pools.follows(() => server.mutate('savePool', { name: 'model', maxRunning: 3 }), /at most 3/)
  await pools.close()

  const ada = await signIn(server, 'ada')
  const usage = await watch('/usage', ada.token, /Live jobs\s+0/)
  // Or else the turn of a minute would have the usage read again.
  await usage.clock.setFixedTime(Date.now())
  await usage.follows(
    async () => runNow(ada, await ada.createJob({ schedule: yearly(server, DAY) })),
    /Live jobs1.*1 succeeded/,
  )
})
