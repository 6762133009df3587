import { expect } from 'vitest'
import { addJob, button, errorAt, field, link, shows, slowDoubleClick, test, violations } from './support.ts'

const preview = (page) => page.getByRole('region', { name: 'Preview' })

test('the last business day is built without syntax, and the month shows what moves', async ({ page, open, api }) => {
  await open('/jobs/new')
  await field(page, 'Name').fill('Payroll')
  await field(page, 'URL').fill('http://127.0.0.1:8099/')
  expect(await link(page, 'Calendars').count()).toBe(0)
  await field(page, 'Starts').fill('2040-03-01T00:00')
  await page.getByText('Holidays and exceptions').click()
  await button(page, 'Last business day of the month').click()
  await field(page, 'Public holidays').selectOption('DE')
  expect(await violations(page)).toEqual([])
  await button(page, 'Save calendar').click()
  await shows(preview(page), /Mar 29, 2040.*Moved from Mar 31: Saturday.*March 2040.*Moved: Saturday \(31\)/s)
  expect(await preview(page).locator('td.moved-here').innerText()).toMatch(/^29/)
  expect((await api.cronJobs()).totalCount).toBe(0)
  expect(await violations(page)).toEqual([])
  await button(page, 'Create job').click()
  await shows(page.getByRole('region', { name: 'Next occurrences' }), /Moved from Mar 31/)

  await link(page, 'Edit').click()
  await field(page, 'Unit').selectOption('DAILY')
  await field(page, 'A blocked occurrence').selectOption('NONE')
  await button(page, 'Add a period').click()
  await field(page, 'Period 1 from').fill('2040-03-12T00:00')
  expect(await errorAt(page, 'Period 1 until')).toMatch('both ends')
  await field(page, 'Period 1 until').fill('2040-03-15T00:00')
  await shows(preview(page), /Left out: Good Friday \(30\)/)
  expect(await preview(page).locator('td.blocked s').allInnerTexts()).toEqual(
    '3 4 10 11 12 13 14 17 18 24 25 30 31'.split(' '),
  )
  await button(page, 'Save changes').click()
  await button(page, 'Skip next').waitFor()
  expect((await api.cronJobs()).nodes[0].except).toMatchObject({
    shift: 'NONE',
    periods: [{ from: '2040-03-12T00:00:00.000Z' }],
  })

  await link(page, 'Calendars').click()
  await button(page, 'New calendar').click()
  await field(page, 'Name').fill('days off')
  await button(page, 'Save calendar').click()
  expect(await errorAt(page, 'Name')).toMatch('already')
  await button(page, 'Go back').click()
  await button(page, 'Edit').click()
  await field(page, 'Other dates').fill('2040-02-30')
  await button(page, 'Save calendar').click()
  expect(await errorAt(page, 'Other dates')).toMatch('not a valid date')
  await field(page, 'Other dates').fill('2040-03-01')
  await field(page, '.ics file').setInputFiles('test/api/calendars/office.ics')
  await button(page, 'Remove the file').waitFor()
  await button(page, 'Save calendar').click()
  await shows(page.getByRole('main'), /Saturdays, Sundays, the public holidays of DE, 2040-03-01 and the events/)
  expect(await violations(page)).toEqual([])
})

test('a double click skips one occurrence, and a job is paused until a time', async ({ page, open, api }) => {
  const { id, nextFireAt } = await addJob(api)
  await open(`/jobs/${id}`)
  await slowDoubleClick(page, button(page, 'Skip next'), () => button(page, 'Undo skips').waitFor())
  await button(page, 'Pause until…').click()
  await field(page, 'Resumes by itself at').fill('2040-01-01T08:00')
  await button(page, 'Pause until then').click()
  await shows(page.getByRole('note'), /paused until Jan 1, 2040/)
  expect(await api.cronJob({ id })).toMatchObject({
    skippedOccurrences: [nextFireAt],
    pausedUntil: '2040-01-01T08:00:00.000Z',
  })
})
