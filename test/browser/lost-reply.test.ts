import { expect } from 'vitest'
import { addJob, button, field, inMenu, loseReply, shows, test } from './support.ts'

const names = async (api) => (await api.cronJobs()).nodes.map(({ name }) => name)

test('Create after a lost reply makes no second job, even if the form was changed', async ({ page, open, api }) => {
  await open('/jobs/new')
  await field(page, 'Name').fill('Only one')
  await field(page, 'URL').fill('http://127.0.0.1:8099/')
  await loseReply(page, 'CreateJob')
  await button(page, 'Create job').click()
  await page.getByRole('alert').waitFor()

  await field(page, 'Name').fill('Another')
  await button(page, 'Create job').click()
  await shows(page.getByRole('main'), /earlier try|Next occurrences/)
  expect(await names(api)).toEqual(['Only one'])

  await field(page, 'Name').fill('Only one')
  await button(page, 'Create job').click()
  await button(page, 'Run now').waitFor()
  expect(await names(api)).toEqual(['Only one'])
})

test('Duplicate, Save and Run now are each done once, though their replies are lost', async ({ page, open, api }) => {
  await open(`/jobs/${(await addJob(api)).id}`)
  await loseReply(page, 'Duplicate')
  await (await inMenu(page, 'Duplicate')).click()
  await button(page, 'Close').click()
  await (await inMenu(page, 'Duplicate')).click()
  await shows(page.getByRole('note'), 'draft')
  expect(await names(api)).toHaveLength(2)

  await open(`/jobs/${(await addJob(api)).id}/edit`)
  await field(page, 'Name').fill('Renamed')
  await loseReply(page, 'UpdateJob')
  await button(page, 'Save changes').click()
  await shows(page.getByRole('alert'), 'No reply')
  await button(page, 'Save changes').click()

  await button(page, 'Run now').click()
  await loseReply(page, 'Approve')
  await button(page.getByRole('dialog'), 'Run now').click()
  await shows(page.getByRole('dialog'), 'No reply')
  await button(page.getByRole('dialog'), 'Run now').click()
  await page.getByRole('region', { name: 'Timeline' }).waitFor()
  expect((await api.fires()).nodes).toHaveLength(1)
})

test('a token whose reply was lost is not made again', async ({ page, open }) => {
  await open('/admin')
  await button(page, 'New token').click()
  await field(page, 'Name').fill('on-call')
  await loseReply(page, 'CreatePrincipal')
  await button(page, 'Create token').click()
  await shows(page.getByRole('dialog'), 'rotate it')
  expect(await button(page, 'Create token').count()).toBe(0)
})
