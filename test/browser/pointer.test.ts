import { expect } from 'vitest'
import {
  addJob,
  addPrincipal,
  button,
  centreOf,
  inMenu,
  link,
  recordMutations,
  shows,
  slowDoubleClick,
  test,
} from './support.ts'

async function askToCancel(api, name) {
  const job = await addJob(api, { name })
  return (await api.cancelCronJob({ id: job.id, expectedVersion: job.version })).confirmation
}

const request = (page, name) => page.getByRole('listitem').filter({ hasText: name })

test('a decided request keeps its row, so neither a double click nor a late one decides the next', async ({
  page,
  open,
  api,
}) => {
  await askToCancel(api, 'First')
  const second = await askToCancel(api, 'Second')
  await askToCancel(api, 'Third')
  await open('/inbox')
  const sent = recordMutations(page)
  const lastPlace = await centreOf(button(request(page, 'Third'), 'Approve'))

  await slowDoubleClick(page, button(request(page, 'First'), 'Approve'), () => link(page, 'Inbox 2 waiting').waitFor())
  await shows(request(page, 'First'), 'Approved')

  const aim = await centreOf(button(request(page, 'Second'), 'Approve'))
  await api.rejectConfirmation({ id: second.id })
  await askToCancel(api, 'Fourth')
  await api.setSchedulerSuspended({ suspended: true })
  await shows(page.getByRole('main'), /is suspended.*Rejected.*Third.*Fourth/s)
  await page.mouse.click(...aim)
  expect(await centreOf(button(request(page, 'Third'), 'Approve'))).toEqual(lastPlace)
  expect(sent).toEqual(['Approve'])
})

test('Pause never becomes Resume, after a double click or a colleague’s pause', async ({ page, open, api }) => {
  const job = await addJob(api)
  await open(`/jobs/${job.id}`)
  const sent = recordMutations(page)
  const aim = await centreOf(button(page, 'Pause'))
  await slowDoubleClick(page, button(page, 'Pause'), () => shows(page.getByRole('note'), 'paused'))
  await page.mouse.click(...aim)
  await link(page, 'Changes').click()
  expect(sent).toEqual(['SetEnabled'])
})

test('the buttons of a job stay in place when a colleague cancels it', async ({ page, open, api }) => {
  const { id, cronJob } = await askToCancel(api, 'Doomed')
  await open(`/jobs/${cronJob.id}`)
  const place = await centreOf(button(page, 'Run now'))
  await api.approveConfirmation({ id })
  await shows(page.getByRole('note'), 'cancelled')
  expect(await centreOf(button(page, 'Run now'))).toEqual(place)
})

test('a double click on Duplicate makes one copy', async ({ page, open, api }) => {
  await open(`/jobs/${(await addJob(api)).id}`)
  const sent = recordMutations(page)
  await slowDoubleClick(page, await inMenu(page, 'Duplicate'), () => shows(page.getByRole('note'), 'draft'))
  await link(page, 'Changes').click()
  expect(sent).toEqual(['Duplicate'])
})

test('an open Suspend dialog still suspends after a colleague has', async ({ page, open, api }) => {
  await open('/admin/server')
  await button(page, 'Suspend').click()
  await api.setSchedulerSuspended({ suspended: true })
  await shows(page.locator('.banners'), 'is suspended')
  expect(await page.getByRole('dialog').getByRole('heading').innerText()).toBe('Suspend the scheduler?')
  await button(page.getByRole('dialog'), 'Suspend').click()
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  expect(await api.scheduler()).toMatchObject({ suspended: true })
})

test('tokens and channels keep their rows while another admin adds and removes some', async ({
  page,
  open,
  server,
  api,
}) => {
  await addPrincipal(server, api, 'stays', 'VIEWER')
  const leaver = await addPrincipal(server, api, 'leaves', 'VIEWER')
  await open('/admin')
  const revoke = button(page.getByRole('row', { name: /stays/ }), 'Revoke')
  const place = await centreOf(revoke)
  await api.revokePrincipal({ id: leaver.id })
  for (const name of ['new-1', 'new-2']) await addPrincipal(server, api, name, 'VIEWER')
  await shows(page.getByRole('table'), 'new-2')
  expect(await centreOf(revoke)).toEqual(place)
  await shows(page.getByRole('row', { name: /leaves/ }), 'Revoked')

  const url = 'http://127.0.0.1:8099/'
  const { channel } = await api.saveChannel({ name: 'first', url })
  await api.saveChannel({ name: 'second', url })
  await link(page, 'Channels').click()
  const remove = button(request(page, 'second'), 'Delete')
  const before = await centreOf(remove)
  await api.deleteChannel({ id: channel.id })
  await shows(request(page, 'first'), 'Deleted')
  expect(await centreOf(remove)).toEqual(before)
})

test('a list of links keeps still while the pointer moves over it', async ({ page, open, api }) => {
  await addJob(api, { name: 'Aimed at' })
  await page.clock.install()
  await open('/')
  const [x, y] = await centreOf(link(page, 'Aimed at'))
  await page.clock.pauseAt(Date.now() + 60_000)
  await page.mouse.move(x, y)
  await addJob(api, { name: 'Newcomer' })
  for (let step = 0; step < 20; step++) {
    await page.mouse.move(x + step, y)
    await page.clock.runFor(500)
    await api.scheduler()
  }
  expect(await centreOf(link(page, 'Aimed at'))).toEqual([x, y])
  await page.clock.resume()
  await link(page, 'Newcomer').waitFor()
})
