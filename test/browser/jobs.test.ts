import { expect, onTestFinished } from 'vitest'
import { addJob, button, claim, field, HOURLY, link, MESSAGE, runNow, shows, startNetwork, test } from './support.ts'

const names = (page) => page.locator('tbody .row-link').allInnerTexts()

test('the empty first page leads to a firing job in one click', async ({ page, open, server }) => {
  await open('/')
  await button(page, 'Start a sample job').click()
  await shows(page.getByRole('heading', { level: 1 }), 'Hello, cronfire')
  await server.advance(5000)
  await shows(page.getByRole('region', { name: 'History' }).locator('tbody'), 'Succeeded')
})

test('a new job, its failure and its recovery reach the first page by themselves', async ({
  page,
  open,
  server,
  api,
  agent,
}) => {
  await open('/')
  await shows(page.getByRole('main'), 'No jobs yet')
  await addJob(api, { name: 'Triage', target: agent.target })
  const row = page.getByRole('row', { name: /Triage/ })
  const attention = page.getByRole('region', { name: 'Needs attention' })
  await shows(row, /Every hour.*Active/s)

  await server.advance(3_600_000)
  await agent.api.recordRunResult({
    claimToken: (await claim(agent)).claimToken,
    status: 'FAILED',
    summary: 'No tickets',
  })
  await shows(attention, /Triage.*failed/s)
  await shows(row, 'Failing')

  await server.advance(3_600_000)
  await agent.api.recordRunResult({ claimToken: (await claim(agent)).claimToken, status: 'SUCCESS' })
  await shows(attention, 'Nothing is failing')
  await row.getByRole('img', { name: 'Recent fires: 1 succeeded, 1 failed' }).waitFor()
  await shows(page.getByRole('region', { name: 'Results and lateness' }), /1\s+succeeded\s+1\s+failed/)
})

test('search, filters and pages are kept in the address', async ({ page, open, api }) => {
  const jobs = Array.from({ length: 30 }, (_, n) => ({
    name: `Report-${n}`,
    schedule: HOURLY,
    target: MESSAGE,
    enabled: n !== 12,
  }))
  await api.createCronJobs({ jobs })
  await open('/')
  await button(page, 'Older').click()
  await expect.poll(() => names(page)).toHaveLength(5)
  await page.reload()
  await expect.poll(() => names(page)).toHaveLength(5)

  await field(page, 'Search jobs').pressSequentially('report-1')
  await expect.poll(() => names(page)).toHaveLength(11)
  await field(page, 'Status').selectOption('Paused')
  await page.reload()
  await expect.poll(() => names(page)).toEqual(['Report-12'])
  await field(page, 'Target').selectOption('Webhook')
  await button(page, 'Clear filters').click()
  await expect.poll(() => names(page)).toHaveLength(25)
})

test('a lost connection is announced, and what happened meanwhile is caught up from the cursor', async ({
  page,
  server,
  api,
}) => {
  const network = await startNetwork(server.url)
  onTestFinished(network.close)
  const job = await addJob(api)
  await page.goto(`${network.url}/jobs/${job.id}#token=${server.token}`)
  await shows(page.getByRole('banner'), 'Live')
  await shows(page.getByRole('main'), 'No fires yet')

  network.cut()
  await shows(page.getByRole('main'), 'Connection lost')
  await runNow(api, job)
  network.mend()
  await shows(page.getByRole('region', { name: 'History' }).locator('tbody'), 'Succeeded')
  expect(await page.getByRole('main').innerText()).not.toMatch('Connection lost')
})

test('a view that could not be loaded says so, and loads once the server is back', async ({ page, server }) => {
  const network = await startNetwork(server.url)
  onTestFinished(network.close)
  await page.goto(`${network.url}/#token=${server.token}`)
  await shows(page.getByRole('banner'), 'Live')
  network.cut()
  await link(page, 'Fires').click()
  await shows(page.getByRole('region', { name: 'History' }), 'could not be reached')
  network.mend()
  await shows(page.getByRole('main'), 'No fires yet')
})

test('a page sends no query while nothing on it changes', async ({ page, open, api }) => {
  const [watched, other] = [await addJob(api), await addJob(api, { name: 'Other' })]
  await page.clock.install()
  await open(`/jobs/${watched.id}`)
  await shows(page.getByRole('main'), /No fires in this period.*No fires yet/s)
  const asked = []
  page.on('request', (request) => request.method() === 'POST' && asked.push(request.postDataJSON().operationName))

  await api.setCronJobEnabled({ id: other.id, enabled: false })
  await page.clock.runFor(9000)
  await api.setCronJobEnabled({ id: watched.id, enabled: false })
  await shows(page.getByRole('note'), 'paused')
  // The chart also moves on with each half hour, which this test may happen to cross.
  expect(asked.filter((name) => name !== 'Activity')).toEqual(['JobPage'])
})

test('users’ text stays text', async ({ page, open, api }) => {
  const markup = '<b id="bold">Q&A</b>'
  const job = await addJob(api, { name: markup, target: { message: { conversationId: 'team', text: markup } } })
  const fire = await runNow(api, job)
  for (const path of ['/', `/jobs/${job.id}`, `/fires/${fire.id}`, '/inbox/decided']) {
    await open(path)
    await shows(page.getByRole('main'), markup)
    expect(await page.locator('#bold').count()).toBe(0)
  }
})

test('an address that names nothing says so', async ({ page, open }) => {
  for (const [path, text] of [
    ['/jobs/job_none', 'no such job'],
    ['/fires/none', 'no such fire'],
    ['/elsewhere', 'no such page'],
  ]) {
    await open(path)
    await shows(page.getByRole('main'), text)
  }
})

test('a job turns overdue on an open page, also after the server has restarted', async ({
  page,
  open,
  server,
  api,
}) => {
  await addJob(api)
  await api.setSchedulerSuspended({ suspended: true })
  await open('/')
  await shows(page.getByRole('main'), /Suspended.*Nothing is failing.*Greeting/s)
  await server.restart({ port: Number(new URL(server.url).port) })
  await server.advance(2 * 3_600_000)
  await shows(page.getByRole('region', { name: 'Needs attention' }), 'Greeting')
  await shows(page.getByRole('row', { name: /Greeting/ }), 'Overdue')
})
