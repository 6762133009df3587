import { expect } from 'vitest'
import { addJob, addPrincipal, button, field, inMenu, link, runNow, shows, test } from './support.ts'

test('a job is paused, resumed and duplicated', async ({ page, open, api }) => {
  const job = await addJob(api)
  await open(`/jobs/${job.id}`)
  await button(page, 'Pause').click()
  await shows(page.getByRole('note'), 'paused')
  await page.getByRole('region', { name: 'Would fire, if enabled' }).waitFor()
  await button(page, 'Resume').click()
  await page.getByRole('region', { name: 'Next occurrences' }).waitFor()
  await (await inMenu(page, 'Duplicate')).click()
  await shows(page.getByRole('note'), 'draft')
  expect(page.url()).not.toMatch(job.id)
})

test('run now says what it will do, and works by keyboard alone', async ({ page, open, api }) => {
  await addJob(api)
  await open('/')
  async function pressOn(target) {
    await target.waitFor()
    for (let tabs = 0; !(await target.evaluate((element) => element === document.activeElement)); tabs++) {
      expect(tabs).toBeLessThan(40)
      await page.keyboard.press('Tab')
    }
    await page.keyboard.press('Enter')
  }
  await pressOn(link(page, 'Greeting'))
  await pressOn(button(page, 'Run now'))
  const dialog = page.getByRole('dialog')
  await dialog.waitFor()
  await shows(dialog, 'Run “Greeting” once, now')
  await pressOn(button(dialog, 'Run now'))
  await shows(page.getByRole('region', { name: 'Message' }), 'Good morning')
})

test('opening the Cancel dialog files no request; confirming ends the job', async ({ page, open, api }) => {
  const job = await addJob(api)
  await open(`/jobs/${job.id}`)
  await (await inMenu(page, 'Cancel job')).click()
  await shows(page.getByRole('dialog'), 'never fire again')
  expect((await api.confirmations()).nodes).toEqual([])
  await page.keyboard.press('Escape')
  await page.locator('[aria-label="More actions"]:focus').waitFor()

  await (await inMenu(page, 'Cancel job')).click()
  await field(page, 'Reason').fill('Nobody reads it')
  await button(page.getByRole('dialog'), 'Cancel job').click()
  await shows(page.getByRole('note'), 'cancelled')
  await button(page, 'More actions').click()
  const offered = page.locator('.page-header').getByRole('button', { disabled: false })
  expect(await offered.allInnerTexts()).toEqual(['', 'Duplicate'])
  await page.keyboard.press('Escape')
  await link(page, 'Changes').click()
  await shows(page.getByRole('main'), /Cancelled.*Nobody reads it/s)
})

test('an open page follows a replacement, keeps the history and says who changed what', async ({
  page,
  open,
  server,
  api,
}) => {
  const job = await addJob(api)
  await server.advance(3_600_000)
  await open(`/jobs/${job.id}`)
  const editor = await addPrincipal(server, api, 'release-team', 'EDITOR')
  const { cronJob } = await editor.api.updateCronJob({
    id: job.id,
    expectedVersion: job.version,
    patch: { name: 'Welcome' },
  })
  await runNow(api, cronJob)
  await shows(page.getByRole('heading', { level: 1 }), 'Welcome')

  const rows = page.getByRole('region', { name: 'History' }).locator('tbody tr')
  await expect.poll(() => rows.count()).toBe(2)
  await field(page, 'Trigger').selectOption('Scheduled')
  await expect.poll(() => rows.count()).toBe(1)
  await field(page, 'Result').selectOption('Failed')
  await shows(page.getByRole('main'), 'No fires match')

  await link(page, 'Changes').click()
  const change = page.getByRole('listitem').filter({ hasText: 'release-team' })
  await shows(change.getByRole('deletion'), 'Greeting')
  await shows(change.getByRole('insertion'), 'Welcome')
})

test('an agent’s request appears in the inbox, where a person approves it', async ({ page, open, server, api }) => {
  const agent = await addPrincipal(server, api, 'tidy-bot', 'AGENT')
  const job = await addJob(agent.api)
  await open('/inbox')
  await shows(page.getByRole('main'), 'Nothing is waiting')
  await agent.api.cancelCronJob({ id: job.id, expectedVersion: job.version, reason: 'Nobody reads it' })
  await shows(page.getByRole('main'), /Nobody reads it.*tidy-bot/s)
  await link(page, 'Inbox 1 waiting').waitFor()
  await button(page, 'Approve').click()
  await shows(page.getByRole('main'), 'Approved')
  expect(await api.cronJob({ id: job.id })).toMatchObject({ status: 'CANCELLED' })
})
