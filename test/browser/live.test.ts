import { expect } from 'vitest'
import { DAY, eventually, HOUR, MINUTE, until } from '../support/api.ts'
import { createJobs, requestConfirmation, versionOf } from '../support/jobs.ts'
import { fireNext, letPass, newAgent, runNow, update, yearly } from '../support/runs.ts'
import { shows, test } from './support.ts'

/** All that a page says, apart from the times that its own clock moves, and spent buttons, which keep their place. */
const textOf = (page) =>
  page.evaluate(() => {
    const copy = document.body.cloneNode(true)
    for (const part of copy.querySelectorAll('time, button:disabled')) part.remove()
    return copy.textContent
  })

test('whatever changes behind an open page, it comes to show what a reload shows', { timeout: 5 * MINUTE }, async ({
  browser,
  server,
}) => {
  async function watch(path, token, ready) {
    const page = await browser.newPage()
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
  }
  const [agent, person] = [await newAgent(server), await server.principal('EDITOR', { name: 'on-call' })]

  // The oldest of twelve failing jobs is not among the ten that the first page lists.
  const schedule = yearly(server)
  const failing = Array.from({ length: 12 }, () => ({ target: agent.target, schedule }))
  const [oldest] = await createJobs(server, failing)
  await fireNext(server, oldest)
  for (let reported = 0; reported < 12; ) {
    for (const claim of await agent.claim()) reported += Boolean(await agent.report(claim, 'FAILED'))
  }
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
