import { expect } from 'vitest'
import { addJob, button, field, link, loseReply, shows, test } from './support.ts'

test('a session outlasts an old link, its own rotation and a change of role, in every tab', async ({
  page,
  open,
  server,
}) => {
  const [me, namesake] = [
    await server.principal('ADMIN', { name: 'ops' }),
    await server.principal('ADMIN', { name: 'ops' }),
  ]
  const dialog = page.getByRole('dialog')
  await open('/admin', me.token)
  const tab = await page.context().newPage()
  await tab.goto('/fires')
  await shows(page.getByRole('table'), `ops\n#${namesake.id.slice(-5)}`)
  await button(page.getByRole('row', { name: me.id.slice(-5) }), 'Rotate').click()
  await button(dialog, 'Rotate').click()
  const token = await dialog.locator('code').innerText()
  expect(await server.as(token).query('{ viewer { id } }')).toEqual({ viewer: { id: me.id } })
  await button(dialog, 'Close').click()

  await tab.goto(`/inbox#token=${me.token}`)
  await shows(tab.getByRole('main'), /link is no longer valid.*Nothing is waiting/s)

  await link(page, 'Server').click()
  const secret = async () => (await server.query('{ webhookSigningSecret }')).webhookSigningSecret
  for (const isLost of [false, true]) {
    const before = await secret()
    if (isLost) await loseReply(page, 'RotateSecret')
    await button(page, 'Rotate').click()
    await button(dialog, 'Rotate').click()
    if (isLost) await button(dialog, 'Close').click()
    await expect.poll(secret).not.toBe(before)
    await shows(page.getByRole('main'), await secret())
  }

  await server.mutate('updatePrincipal', { id: me.id, role: 'EDITOR' })
  for (const each of [page, tab]) await shows(each.getByRole('banner'), /Live.*ops\s+Editor/s)
})

test('the focus stays where its button was, and a dialog’s buttons stay on a small screen', async ({
  page,
  open,
  api,
}) => {
  const job = await addJob(api)
  const isFocusIn = (locator) => () => locator.evaluate((element) => element.contains(document.activeElement))
  await open(`/jobs/${job.id}`)
  await button(page, 'Pause').press('Enter')
  await shows(page.getByRole('note'), 'paused')
  await expect.poll(isFocusIn(page.locator('.page-header'))).toBe(true)

  // With no fire to link to, Resume leaves an empty row of buttons behind.
  await button(page, 'Resume').press('Enter')
  await shows(page.getByRole('note'), 'has not run yet')
  await expect.poll(isFocusIn(page.getByRole('note'))).toBe(true)

  await api.cancelCronJob({ id: job.id, expectedVersion: job.version + 2 })
  await open('/inbox')
  await button(page, 'Reject').press('Enter')
  await shows(page.getByRole('main'), 'Rejected')
  await expect.poll(isFocusIn(page.getByRole('listitem'))).toBe(true)

  await page.setViewportSize({ width: 375, height: 553 })
  await open('/admin')
  await button(page, 'New token').click()
  await field(page, 'Name').fill('bot')
  await page.getByRole('radio', { name: 'Agent' }).check()
  const { y, height } = await button(page, 'Create token').boundingBox()
  expect(y + height).toBeLessThan(553)
})
