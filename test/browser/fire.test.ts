import { expect } from 'vitest'
import { startReceiver } from '../support/receiver.ts'
import { addJob, button, claim, field, link, MESSAGE, runNow, shows, test } from './support.ts'

const step = (page, name) => page.getByRole('listitem', { name, exact: true })
const looksSuccessful = (within) => within.locator('[data-tone=success], [data-outcome=SUCCESS]').count()

test('a live run shows its heartbeat and progress, and an unreported end never looks like success', async ({
  page,
  open,
  api,
  agent,
}) => {
  const fire = await runNow(api, await addJob(api, { target: agent.target }))
  await open(`/fires/${fire.id}`)
  await shows(step(page, 'Delivery'), 'Pending')

  const { claimToken } = await claim(agent)
  await shows(page.getByRole('main'), /Last progress\s+None yet/)
  await agent.api.heartbeatFire({ claimToken, progressed: true, note: 'Page 3 of 9' })
  await shows(page.getByRole('main'), /Last heartbeat\s+(now|.* ago)\s+Last progress\s+(now|.* ago)\s+Page 3 of 9/)

  await agent.api.releaseFire({ claimToken })
  await shows(step(page, 'Result'), 'Unknown')
  await shows(step(page, 'Delivery'), 'Delivered')
  await shows(step(page, 'Source'), 'Runtime fallback')
  expect(await looksSuccessful(page.getByRole('main'))).toBe(0)

  await link(page, 'Inbox').click()
  await link(page, 'Notifications').click()
  await page.getByRole('link', { name: /^The .*unknown result/ }).click()
  expect(page.url()).toMatch(fire.id)
})

test('a hand-off shows the run’s steps, and is no success itself', async ({ page, open, api }) => {
  const steps = ['first', 'second'].map((name) => ({ name, target: MESSAGE }))
  const { workflow } = await api.saveWorkflow({ name: 'greet-twice', steps })
  const fire = await runNow(api, await addJob(api, { target: { workflow: { workflowId: workflow.id } } }))
  await open(`/fires/${fire.id}`)
  await shows(step(page, 'second'), 'Succeeded')
  await shows(step(page, 'Result'), 'Handed off')
  expect(await looksSuccessful(page.getByRole('region', { name: 'Timeline' }))).toBe(0)
  await open('/')
  await page.getByRole('img', { name: 'Recent fires: 1 handed off' }).waitFor()
  expect(await looksSuccessful(page.getByRole('table'))).toBe(0)
})

test('a failing delivery shows its attempts and error, and can be stopped and retried', async ({ page, open, api }) => {
  const receiver = await startReceiver((_, response) => response.writeHead(503).end())
  const fire = await runNow(api, await addJob(api, { target: { webhook: { url: receiver.url } } }))
  await open(`/fires/${fire.id}`)
  await shows(step(page, 'Delivery'), /([2-9]|\d\d) attempts.*503/s)
  await button(page, 'Stop fire').click()
  await button(page.getByRole('dialog'), 'Stop fire').click()
  await button(page, 'Retry fire').click()
  await button(page.getByRole('dialog'), 'Retry fire').click()
  await shows(page.getByRole('region', { name: 'Details' }), 'Retry of')
})

test('the fires of all jobs are narrowed to a label, which a job may gain later', async ({ page, open, api }) => {
  await runNow(api, await addJob(api, { name: 'Invoices', labels: ['billing'] }))
  const other = await addJob(api, { name: 'Payouts' })
  await runNow(api, other)
  await open('/fires')
  const names = () => page.locator('tbody .name').allInnerTexts()
  await expect.poll(names).toHaveLength(2)
  await field(page, 'Label').selectOption('billing')
  await expect.poll(names).toEqual(['Invoices'])
  await api.updateCronJob({ id: other.id, expectedVersion: other.version, patch: { labels: ['billing'] } })
  await expect.poll(names).toHaveLength(2)
})
