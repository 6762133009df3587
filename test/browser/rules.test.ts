import { expect } from 'vitest'
import { button, errorAt, field, shows, test, violations } from './support.ts'

const choose = (page, name) => page.getByRole('radio', { name, exact: true }).check()
const preview = (page) => page.getByRole('region', { name: 'Preview' })
const markedDays = (page) => () =>
  preview(page)
    .getByRole('cell', { name: /\d:\d\d/ })
    .allTextContents()

test('every 2 weeks on Tuesday is built without syntax, shown on a month, and comes back', async ({
  page,
  open,
  api,
}) => {
  await open('/jobs/new')
  await field(page, 'Name').fill('Payroll')
  await field(page, 'Description').fill('Ask accounts first')
  await choose(page, 'Recurring')
  await field(page, 'Every').fill('2')
  await field(page, 'Tuesday').check()
  await field(page, 'Monday').uncheck()
  await field(page, 'At').fill('08:30')
  await field(page, 'Time zone').fill('Pacific/Auckland')
  await field(page, 'Starts').fill('2090-01-02T00:00')
  await shows(preview(page), /Every 2 weeks on Tuesday at 08:30.*January 2090/s)
  await expect.poll(markedDays(page)).toEqual(['3 08:30', '17 08:30', '31 08:30'])
  await button(page, 'Next month').click()
  await expect.poll(markedDays(page)).toEqual(['14 08:30', '28 08:30'])
  expect(await violations(page)).toEqual([])

  await field(page, 'URL').fill('http://127.0.0.1:8099/')
  await button(page, 'Create job').click()
  await page.getByText('Ask accounts first').first().and(page.locator('p')).waitFor()
  const [job] = (await api.cronJobs({ first: 1 })).nodes
  expect(job.nextFireAt).toBe('2090-01-02T19:30:00.000Z')
  await page.goto(`/jobs/${job.id}/edit`)
  expect([await field(page, 'Every').inputValue(), await field(page, 'Tuesday').isChecked()]).toEqual(['2', true])
})

test('a pasted rule brings its zone, and an ambiguous expression asks for its dialect', async ({ page, open }) => {
  await open('/jobs/new')
  await field(page, 'Expression').fill('0 0 12 ? * 2')
  expect(await errorAt(page, 'Dialect')).toMatch('ambiguous')
  await field(page, 'Dialect').selectOption('Quartz')
  await shows(preview(page), /12:00 on Monday/)

  await choose(page, 'Recurring')
  await button(page, 'Write it as a rule').click()
  await field(page, 'Rule').fill('FREQ=DAILY;BYHOUR=24')
  expect(await errorAt(page, 'Rule')).toMatch('BYHOUR')
  await field(page, 'Rule').fill('DTSTART;TZID=Asia/Tokyo:20900101T090000\nRRULE:FREQ=MONTHLY')
  await shows(preview(page), /Every month on day 1 at 09:00 \(Asia\/Tokyo\)/)
})
