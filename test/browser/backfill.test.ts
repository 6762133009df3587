import { expect } from 'vitest'
import { addJob, button, claim, field, inMenu, link, shows, test, violations } from './support.ts'

test('a backfill is counted, started, followed and stopped', async ({ page, open, api, agent }) => {
  const job = await addJob(api, { target: agent.target })
  await open(`/jobs/${job.id}/backfills`)
  await shows(page.getByRole('main'), 'No past backfills')
  await link(page, 'History').click()
  await (await inMenu(page, 'Backfill')).click()
  const dialog = page.getByRole('dialog')
  await field(dialog, 'From').fill('2024-02-01T00:00')
  await field(dialog, 'Up to, not including').fill('2024-02-02T00:00')
  await button(dialog, 'Count them').click()
  await shows(dialog, 'Run 24 occurrences')
  await button(dialog, 'Go back').click()
  await field(dialog, 'At a time').fill('2')
  await button(dialog, 'Count them').click()
  await shows(dialog, '2 at a time')
  await button(dialog, 'Start the backfill').click()

  const card = page.getByRole('region', { name: 'Backfills' })
  await shows(card, /0 of 24\s+2 running/)
  await agent.api.recordRunResult({ claimToken: (await claim(agent)).claimToken, status: 'SUCCESS' })
  await shows(card, /1 of 24\s+1 succeeded, 2 running/)
  expect(await violations(page)).toEqual([])
  await button(card, 'Stop').click()
  await button(dialog, 'Stop').click()
  await shows(card, /Stopped\s+3 of 24/)
  expect((await api.confirmations({})).nodes.map(({ status }) => status)).toEqual(['APPROVED', 'REJECTED'])

  // Once it is over, it makes way for the chart.
  await page.reload()
  await link(page, 'Past backfills').click()
  await shows(page.getByRole('main'), /Stopped\s+3 of 24/)
  expect(await card.count()).toBe(0)
})
