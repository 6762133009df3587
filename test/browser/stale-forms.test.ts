import { describe, expect } from 'vitest'
import { addJob, addPrincipal, button, errorAt, field, link, shows, test, violations } from './support.ts'

const newest = async (api) => (await api.cronJobs({ first: 1 })).nodes[0]
const url = 'http://127.0.0.1:8099/'

async function save(page) {
  await button(page, 'Save changes').click()
  await button(page, 'More actions').waitFor()
}

test('renaming from a stale dialog leaves a demotion in force', async ({ page, open, server, api }) => {
  const person = await addPrincipal(server, api, 'on-call', 'ADMIN')
  await open('/admin')
  await button(page.getByRole('row', { name: /on-call/ }), 'Edit').click()
  await api.updatePrincipal({ id: person.id, role: 'VIEWER' })
  await field(page, 'Name').fill('off-duty')
  await button(page, 'Save').click()
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  expect(await person.api.viewer()).toMatchObject({ name: 'off-duty', role: 'VIEWER' })
})

test('keeping my edits keeps the other editor’s too, and asks about a field that both changed', async ({
  page,
  open,
  api,
}) => {
  const job = await addJob(api, { labels: ['old'], target: { webhook: { url } } })
  await open(`/jobs/${job.id}/edit`)
  await field(page, 'Name').fill('My name')
  await field(page, 'Labels').fill('old, mine')
  await field(page, 'Ends').fill('2099-01-01T00:00')
  await button(page, 'Add a header').click()
  await field(page, 'Name of header 1').fill('x-mine')
  await field(page, 'Value of header 1').fill('1')
  const patch = {
    name: 'Their name',
    labels: ['old', 'theirs'],
    schedule: { interval: { everySeconds: 300 } },
    target: { webhook: { url, headers: [{ name: 'x-theirs', value: '2' }] } },
  }
  await api.updateCronJob({ id: job.id, expectedVersion: job.version, patch })
  await button(page, 'Save changes').click()
  await shows(page.getByRole('alert'), 'Their name')
  await button(page, 'Keep my edits on the latest version').click()
  expect(await field(page, 'Labels').inputValue()).toBe('old, theirs, mine')

  await shows(page.getByRole('alert'), /both changed.*Their name.*My name/s)
  expect(await violations(page)).toEqual([])
  await page.getByRole('radio', { name: 'Theirs' }).check()
  await save(page)
  const saved = await newest(api)
  expect(saved).toMatchObject({
    name: 'Their name',
    schedule: { everySeconds: 300, endAt: '2099-01-01T00:00:00.000Z' },
  })
  expect(saved.target.headerNames.toSorted()).toEqual(['x-mine', 'x-theirs'])
})

test('a daily interval that is edited to five minutes fires in five minutes', async ({ page, open, api }) => {
  const job = await addJob(api, { schedule: { interval: { everySeconds: 86_400 } } })
  await open(`/jobs/${job.id}/edit`)
  await field(page, 'Every').fill('5')
  await field(page, 'Unit').selectOption('Minutes')
  await save(page)
  const { nextFireAt, createdAt } = await newest(api)
  expect(Date.parse(nextFireAt) - Date.parse(createdAt)).toBeLessThanOrEqual(301_000)
})

test('a typed start and an end stay under another kind of schedule', async ({ page, open, api }) => {
  const bounds = { startAt: new Date(Date.now() + 3_600_000).toISOString(), endAt: '2099-01-01T00:00:00.000Z' }
  const job = await addJob(api, { schedule: { interval: { everySeconds: 86_400, ...bounds } } })
  await open(`/jobs/${job.id}/edit`)
  for (const name of ['Once', 'Cron']) await page.getByRole('radio', { name }).check()
  await save(page)
  expect((await newest(api)).schedule).toMatchObject({ __typename: 'CronSchedule', ...bounds })
})

test('a label with a comma stays whole', async ({ page, open, api }) => {
  await open(`/jobs/${(await addJob(api, { labels: ['Acme, Inc.'] })).id}/edit`)
  await field(page, 'Labels').fill(`${await field(page, 'Labels').inputValue()}, billing`)
  await save(page)
  expect((await newest(api)).labels).toEqual(['Acme, Inc.', 'billing'])
})

describe('in Vancouver, whose rules changed lately', () => {
  test.override({ timezoneId: 'America/Vancouver' })

  test('times are shown and typed by the server’s rules', async ({ page, open, api }) => {
    const cron = { expression: '0 9 15 1 *', timezone: 'America/Vancouver' }
    await open(`/jobs/${(await addJob(api, { schedule: { cron } })).id}`)
    const next = page.getByRole('region', { name: 'Next occurrences' })
    expect((await next.innerText()).match(/\d\d:00:00/g)).toEqual(Array(5).fill('09:00:00'))
    await link(page, 'Edit').click()
    await field(page, 'Ends').fill('2040-01-15T09:00')
    await save(page)
    expect((await newest(api)).schedule.endAt).toBe('2040-01-15T16:00:00.000Z')
  })
})

describe('in Berlin', () => {
  test.override({ timezoneId: 'Europe/Berlin' })

  test('an end in the repeated hour stays put, and one in the skipped hour is refused', async ({ page, open, api }) => {
    const endAt = '2036-10-26T01:30:00.250Z'
    const job = await addJob(api, { schedule: { cron: { expression: '0 9 * * *', endAt } } })
    await open(`/jobs/${job.id}/edit`)
    expect(await field(page, 'Ends').inputValue()).toMatch('2036-10-26T02:30')
    await field(page, 'Expression').fill('0 10 * * *')
    await save(page)
    expect((await newest(api)).schedule).toMatchObject({ expression: '0 10 * * *', endAt })

    await link(page, 'Edit').click()
    await field(page, 'Ends').fill('2036-03-30T02:30')
    expect(await errorAt(page, 'Ends')).toMatch('clocks skip')
  })
})
