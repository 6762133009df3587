import { expect } from 'vitest'
import { button, field, link, shows, test } from './support.ts'

const EDITOR_FILES = /\/assets\/(new-job-page|edit-job-page|job-form)-/

test('the editor is fetched when it is opened, and a failure to fetch it offers a reload', async ({ page, open }) => {
  const asked = []
  await page.route(EDITOR_FILES, (route) => {
    asked.push(route.request().url())
    return route.abort()
  })
  await open('/')
  await link(page, 'New job').first().waitFor()
  expect(asked).toEqual([])

  await link(page, 'New job').first().click()
  await shows(page.getByRole('alert'), 'The editor could not be loaded')
  await page.unroute(EDITOR_FILES)
  await button(page, 'Reload the page').click()
  await field(page, 'Name').waitFor()
})
