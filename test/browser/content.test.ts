import { expect } from 'vitest'
import { addJob, button, field, link, shows, test } from './support.ts'

test('a payload keeps its digits and its order when it is saved, shown, edited and compared', async ({
  page,
  open,
}) => {
  await open('/jobs/new')
  await field(page, 'Name').fill('Announce')
  await field(page, 'URL').fill('http://127.0.0.1:8099/')
  await field(page, 'Payload').fill('{"channel_id": 1234567890123456789, "amount": 1.10}')
  await button(page, 'Create job').click()
  await link(page, 'Edit').waitFor()
  expect(await page.getByRole('region', { name: 'Target' }).innerText()).toMatch(
    /: 1234567890123456789,\s+"amount": 1\.10/,
  )

  await link(page, 'Edit').click()
  await field(page, 'Payload').fill((await field(page, 'Payload').inputValue()).replace('789,', '788,'))
  await button(page, 'Save changes').click()
  await link(page, 'Changes').click()
  await shows(page.getByRole('deletion'), '1234567890123456789')
  await shows(page.getByRole('insertion'), '1234567890123456788')
})

test('a URL’s query values are shown only when asked for', async ({ page, open, api }) => {
  const target = (key) => ({ webhook: { url: `http://127.0.0.1:8099/hook?key=${key}` } })
  const job = await addJob(api, { target: target('secret-1') })
  await api.updateCronJob({ id: job.id, expectedVersion: job.version, patch: { target: target('secret-2') } })
  await open(`/jobs/${job.id}/changes`)
  await shows(page.getByRole('insertion'), '/hook?key=')
  expect(await page.content()).not.toMatch('secret-')
  const card = page.getByRole('region', { name: 'Target' })
  await button(card, 'Show hidden values').click()
  await shows(card, 'key=secret-2')
})

test('GraphiQL stores no token, and signing out removes one that it once stored', async ({ page, open, server }) => {
  const stored = () => page.evaluate(() => JSON.stringify({ ...localStorage }))
  const headers = JSON.stringify({ Authorization: `Bearer ${server.token}` })
  await page.goto('/graphql?query={viewer{role}}')
  await page.locator('.graphiql-editor-tool .monaco-editor:visible').click()
  await page.keyboard.press('ControlOrMeta+A')
  await page.keyboard.press('Delete')
  await page.evaluate((text) => {
    const clipboardData = new DataTransfer()
    clipboardData.setData('text/plain', text)
    document.activeElement.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }))
  }, headers)
  await expect
    .poll(
      async () => {
        await page.locator('.graphiql-execute-button').click()
        return page.locator('.result-window').innerText()
      },
      { interval: 1000 },
    )
    .toMatch('ADMIN')
  await expect.poll(stored).toMatch('graphiql:tabState')
  expect(await stored()).not.toMatch(server.token)

  await open('/')
  await page.evaluate((headers) => {
    localStorage.setItem('graphiql:headers', headers)
    localStorage.setItem('graphiql:tabState', JSON.stringify({ tabs: [{ query: '{ mine }', headers }] }))
  }, headers)
  await button(page, 'Sign out').click()
  expect(await stored()).not.toMatch(server.token)
  expect(await stored()).toMatch('{ mine }')
})
