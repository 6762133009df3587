import { expect } from 'vitest'
import { addJob, addPrincipal, button, claim, field, shows, test, violations } from './support.ts'

test('a backfill is counted, started, followed and stopped', async ({ page, open, api, server }) => {
  const agent = await addPrincipal(server, api, 'reporter', 'AGENT')
  const job = await addJob(api, { target: { agent: { agentId: agent.id, message: 'Report' } } })
  await open(`/jobs/${job.id}`)
  await button(page, 'Backfill').click()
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
})
