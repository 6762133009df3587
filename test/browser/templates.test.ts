import { expect } from 'vitest'
import { startReceiver } from '../support/receiver.ts'
import { addJob, button, errorAt, field, shows, test, violations } from './support.ts'

test('the editor takes a body with references, and names one that is unknown', async ({ page, open, api }) => {
  const { url } = await startReceiver()
  await open(`/jobs/${(await addJob(api, { target: { webhook: { url } } })).id}/edit`)
  await field(page, 'Body').fill('{"text": "{{ fire.day }}"}')
  expect(await page.getByText('{{ previous.date }}').count()).toBe(0)
  await page.getByLabel('Fill in {{ references }}').check()
  await shows(page.getByRole('main'), '{{ previous.date }}')
  await button(page, 'Save changes').click()
  expect(await errorAt(page, 'Body')).toMatch('{{ fire.day }}, which is unknown')
  expect(await violations(page)).toEqual([])
  await field(page, 'Body').fill('{"text": "{{ fire.date }}"}')
  await button(page, 'Save changes').click()
  await shows(page.getByRole('main'), /Body\s+\{"text": "\{\{ fire.date \}\}"\}.*References\s+Filled in/s)
})
