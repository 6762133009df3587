import { expect } from 'vitest'
import { button, field, link, shows, test, violations } from './support.ts'

test('a monitor is made in the editor, and its page gives a URL that works and can be rotated', async ({
  page,
  open,
}) => {
  await open('/jobs/new')
  await field(page, 'Name').fill('Backup')
  await page.getByRole('radio', { name: 'Ping' }).check()
  await field(page, 'Grace in seconds').fill('600')
  await page.getByText('Policy and limits').click()
  expect(await field(page, 'Attempts').count()).toBe(0)
  expect(await page.getByText('Fill in references').count()).toBe(0)
  await button(page, 'Create job').click()

  const card = page.getByRole('region', { name: 'Ping URL' })
  const shownUrl = () => card.locator('code').first().innerText()
  expect(await shownUrl()).toMatch(/\/ping\/\*\*\*$/)
  await button(card, 'Show').click()
  const url = await shownUrl()
  await shows(card, `-o /dev/null ${url}/$?`)
  await fetch(`${url}/2`)
  await shows(page.getByRole('main'), 'reported a failure (exit code 2)')
  await page.getByRole('region', { name: 'Results and run time' }).waitFor()
  await button(page, 'More actions').click()
  await button(page, 'Duplicate').waitFor()
  expect((await button(page, 'Run now').count()) + (await button(page, 'Backfill').count())).toBe(0)
  expect(await violations(page)).toEqual([])
  await page.keyboard.press('Escape')

  await button(card, 'Rotate').click()
  await button(page.getByRole('dialog'), 'Rotate').click()
  await expect.poll(shownUrl).not.toBe(url)
  expect([(await fetch(url)).status, (await fetch(await shownUrl())).status]).toEqual([404, 200])

  await link(page, 'See the last fire').click()
  const timeline = page.getByRole('region', { name: 'Timeline' })
  await shows(timeline, /Ping\s+Received.*Source\s+Ping/s)
  expect(await timeline.innerText()).not.toMatch(/agent|deliver/i)
})
