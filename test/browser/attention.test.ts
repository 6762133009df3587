import { expect } from 'vitest'
import { startReceiver } from '../support/receiver.ts'
import { addJob, button, centreOf, claim, link, runNow, shows, test } from './support.ts'

const attention = (page) => page.getByRole('region', { name: 'Needs attention' })

test('a job whose fire keeps failing its tries comes to need attention on an open page', async ({
  page,
  open,
  server,
  api,
}) => {
  const receiver = await startReceiver((_, response) => response.writeHead(503).end())
  const job = await addJob(api, { name: 'Struggling', target: { webhook: { url: receiver.url } } })
  await open('/')
  await shows(attention(page), 'Nothing is failing')
  const fire = await runNow(api, job)
  await expect.poll(() => server.advance(5000).then(() => receiver.requests.length)).toBeGreaterThanOrEqual(3)
  await shows(attention(page), 'Struggling')
  expect((await api.fire({ id: fire.id })).status).not.toBe('FINISHED')
  await attention(page).getByRole('link').click()
  await shows(page.getByRole('note'), fire.id)
  expect(await button(page, 'Run now').isDisabled()).toBe(true)
})

test('a broken channel needs attention, and the server names its zone rules', async ({ page, open, server, api }) => {
  const receiver = await startReceiver((_, response) => response.writeHead(400).end())
  await api.saveChannel({ name: 'alerts', url: receiver.url })
  const job = await addJob(api, { target: { webhook: { url: receiver.url } } })
  await open('/')
  await runNow(api, job)
  await expect.poll(() => server.advance(5000).then(() => attention(page).innerText())).toMatch('1 broken channel')
  await page.getByRole('link', { name: /broken channel/ }).click()
  await shows(page.getByRole('main'), /alerts.*Last error/s)
  await link(page, 'Server').click()
  await shows(page.getByRole('main'), /Time zone rules.*20\d\d[a-z]/s)
})

test('a request that can no longer be approved says why, in its place', async ({ page, open, api }) => {
  const jobs = [await addJob(api, { name: 'First' }), await addJob(api, { name: 'Second' })]
  for (const { id, version } of jobs) await api.cancelCronJob({ id, expectedVersion: version })
  await open('/inbox')
  const place = await centreOf(button(page, 'Approve').nth(1))
  await api.updateCronJob({ id: jobs[0].id, expectedVersion: jobs[0].version, patch: { name: 'Edited' } })
  await shows(page.getByRole('listitem').first(), /First.*(changed|replaced|edited).*Obsolete/s)
  expect(await centreOf(button(page, 'Approve'))).toEqual(place)
  await link(page, 'Decided').click()
  await shows(page.getByRole('main'), /^(?!.*Second).*Obsolete/s)
})

test('a late result appears on the open page of its fire', async ({ page, open, server, api, agent }) => {
  const fire = await runNow(api, await addJob(api, { target: agent.target }))
  const { claimToken } = await claim(agent)
  await server.advance(600_000)
  await open(`/fires/${fire.id}`)
  await shows(page.getByRole('listitem', { name: 'Result', exact: true }), 'Timed out')
  await agent.api
    .recordRunResult({ claimToken, status: 'SUCCESS' })
    .catch(({ code }) => expect(code).toBe('CLAIM_LOST'))
  await shows(page.getByRole('listitem', { name: 'Late report' }), 'Succeeded')
})
