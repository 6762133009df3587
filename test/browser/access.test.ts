import { expect } from 'vitest'
import { addJob, addPrincipal, button, errorAt, field, link, runNow, shows, test, violations } from './support.ts'

test('the printed link signs in, leaves the address clean and lasts until signing out', async ({
  page,
  open,
  server,
}) => {
  await open('/')
  await shows(page.getByRole('main'), 'No jobs yet')
  expect(page.url()).toBe(`${server.url}/`)
  await page.reload()
  await button(page, 'Sign out').click()
  await page.reload()
  await shows(page.getByRole('heading'), 'Sign in')
})

test('the form refuses a wrong token, takes a pasted one and goes on to the address that was asked for', async ({
  page,
  server,
}) => {
  await page.goto('/inbox')
  await field(page, 'Token').fill('wrong')
  await page.keyboard.press('Enter')
  expect(await errorAt(page, 'Token')).toMatch('does not accept')
  expect(await violations(page)).toEqual([])
  await field(page, 'Token').fill(` ${server.token} `)
  await page.keyboard.press('Enter')
  await shows(page.getByRole('main'), 'Nothing is waiting')
})

test('a viewer is offered nothing to change, and reads no content', async ({ page, open, server, api }) => {
  const job = await addJob(api)
  const fire = await runNow(api, job)
  await open(`/jobs/${job.id}`, (await addPrincipal(server, api, 'wallboard', 'VIEWER')).token)
  await shows(page.getByRole('region', { name: 'Target' }), 'team')
  expect(await page.getByRole('main').innerText()).not.toMatch(
    /Good morning|Run now|Pause\b|Duplicate|Cancel job|Edit\b|Change\b/,
  )
  expect(await link(page, 'Admin').count()).toBe(0)
  await page.goto(`/fires/${fire.id}`)
  await shows(page.getByRole('region', { name: 'Message' }), 'cannot read')
  for (const path of ['/admin', '/jobs/new', `/jobs/${job.id}/edit`]) {
    await page.goto(path)
    await shows(page.getByRole('main'), 'You cannot do this')
  }
})

test('an admin makes a token that works, and revoking it signs its user out', async ({
  page,
  open,
  browser,
  server,
}) => {
  await open('/admin')
  await button(page, 'New token').click()
  await field(page, 'Name').fill('on-call')
  await page.getByRole('radio', { name: 'Editor' }).check()
  await button(page, 'Create token').click()
  const token = await page.getByRole('dialog').locator('code').innerText()
  await button(page, 'Close').click()

  const other = await browser.newPage()
  await other.goto(`${server.url}/#token=${token}`)
  await shows(other.getByRole('banner'), /Live.*on-call/s)
  await button(page.getByRole('row', { name: /on-call/ }), 'Revoke').click()
  await button(page.getByRole('dialog'), 'Revoke').click()
  await shows(page.getByRole('row', { name: /on-call/ }), 'Revoked')
  await field(other, 'Token').waitFor()
  await other.close()
})

test('an admin adds and deletes a channel', async ({ page, open, api }) => {
  await open('/admin/channels')
  await button(page, 'New channel').click()
  await field(page, 'Name').fill('alerts')
  await field(page, 'URL').fill('not a url')
  await button(page, 'Save channel').click()
  expect(await errorAt(page, 'URL')).toMatch(/url/i)
  await field(page, 'URL').fill('http://127.0.0.1:8099/alerts')
  await button(page, 'Save channel').click()
  await button(page, 'Send a test').waitFor()

  await button(page, 'New channel').click()
  await field(page, 'Name').fill(' Alerts')
  await field(page, 'URL').fill('http://127.0.0.1:8098/other')
  await button(page, 'Save channel').click()
  expect(await errorAt(page, 'Name')).toMatch('already')
  await button(page, 'Go back').click()

  await button(page, 'Delete').click()
  expect(await api.channels()).toMatchObject([{ name: 'alerts', origin: 'http://127.0.0.1:8099' }])
  await button(page.getByRole('dialog'), 'Delete').click()
  await shows(page.getByRole('main'), 'Deleted')
  expect(await api.channels()).toEqual([])
})

test("another admin's tokens and channels appear without a reload", async ({ page, open, server, api }) => {
  await open('/admin')
  await shows(page.getByRole('table'), 'you')
  await addPrincipal(server, api, 'newcomer', 'VIEWER')
  await shows(page.getByRole('table'), 'newcomer')
  await link(page, 'Channels').click()
  await shows(page.getByRole('main'), 'No channels yet')
  await api.saveChannel({ name: 'alerts', url: 'http://127.0.0.1:8099/alerts' })
  await shows(page.getByRole('main'), 'alerts')
})

test('an agent is given access to a job, and loses it again', async ({ page, open, server, api }) => {
  const job = await addJob(api)
  await open(`/jobs/${job.id}`)
  await shows(page.getByRole('main'), 'No fires yet')
  const card = page.getByRole('region', { name: 'Agent access' })
  expect(await card.count()).toBe(0)
  const agent = await addPrincipal(server, api, 'planner', 'AGENT')
  async function give(level) {
    await button(card, 'Change').click()
    await field(page, 'Agent').selectOption('planner')
    await page.getByRole('radio', { name: level }).check()
    expect(await violations(page)).toEqual([])
    await button(page, 'Save').click()
    await page.getByRole('dialog').waitFor({ state: 'detached' })
  }

  await give('Manage')
  await shows(card, /Manage\s+planner/)
  expect((await agent.api.cronJob({ id: job.id })).availableActions).toContain('UPDATE')
  await give('None')
  await shows(card, 'None can see')
  expect(await agent.api.cronJob({ id: job.id })).toBeNull()
})

test('suspending the scheduler is announced on every page', async ({ page, open }) => {
  await open('/admin/server')
  await button(page, 'Suspend').click()
  await button(page.getByRole('dialog'), 'Suspend').click()
  await link(page, 'Fires').click()
  await shows(page.getByRole('main'), 'The scheduler is suspended')
})
