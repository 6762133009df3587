import { expect } from 'vitest'
import { DAY, HOUR, MINUTE } from '../support/api.ts'
import { createJobs, duplicateJob, hourly, onceAt } from '../support/jobs.ts'
import { button, field, link, loseReply, recordMutations, shows, test, violations } from './support.ts'

const names = (page) => page.locator('tbody .row-link').allInnerTexts()

test('all the jobs of a label are paused, and some are cancelled with one confirmation', async ({
  page,
  open,
  server,
}) => {
  const [first] = await createJobs(
    server,
    Array.from({ length: 150 }, (_, n) => ({ name: `Sync ${n}`, labels: ['billing'] })),
  )
  await duplicateJob(server, first)
  await server.createJob({ name: 'Bystander', labels: ['ops'] })
  const countOf = async (status) =>
    (await server.query(`{ cronJobs(filter: { status: [${status}] }) { totalCount } }`)).cronJobs.totalCount
  const [bar, dialog] = [page.getByRole('region', { name: 'Selection' }), page.getByRole('dialog')]
  await open('/')
  await field(page, 'Label').selectOption('billing (151)')
  await expect.poll(() => names(page)).not.toContain('Bystander')
  await field(page, 'Select this page').check()
  await button(bar, 'Select all 151 that match').click()
  await shows(bar, '151 selected')
  expect(await violations(page)).toEqual([])
  await button(bar, 'Pause').click()
  await button(dialog, 'Pause 151 jobs').click()
  await shows(dialog, /150 jobs paused.*Sync 0: It is a draft/s)
  await button(dialog, 'Close').click()
  expect(await countOf('PAUSED')).toBe(150)

  await field(page, 'Select Sync 149').check()
  await button(page, 'Older').click()
  await field(page, 'Select Sync 120').check()
  const mutations = recordMutations(page)
  await button(bar, 'Cancel').press('Enter')
  await field(dialog, 'Reason').press('Enter')
  await field(dialog, 'Reason').fill('Moved')
  expect(mutations).toEqual([])
  expect((await server.query('{ confirmations { totalCount } }')).confirmations.totalCount).toBe(0)
  await loseReply(page, 'DecideMany')
  await button(dialog, 'Cancel 2 jobs').click()
  await shows(dialog, 'No reply')
  await button(dialog, 'Cancel 2 jobs').click()
  await shows(dialog, '2 jobs cancelled')
  const { confirmations } = await server.query('{ confirmations { nodes { status cronJob { cancellationReason } } } }')
  expect(confirmations.nodes).toEqual(Array(2).fill({ status: 'APPROVED', cronJob: { cancellationReason: 'Moved' } }))
  expect(await countOf('CANCELLED')).toBe(2)
})

test('the list sorts, looks a day ahead, shows whole names and keeps one’s place', async ({ page, open, server }) => {
  const [name, labels] = [
    'Archive the invoices of the last quarter to cold storage',
    ['finance', 'nightly', 'eu-west-1'],
  ]
  await createJobs(server, [
    { name, labels, schedule: hourly({ startAt: server.inMs(20.5 * HOUR) }) },
    { name: 'Burst', schedule: hourly({ everySeconds: 600, startAt: server.inMs(30 * MINUTE) }), maxRuns: 7 },
    ...Array.from({ length: 60 }, (_, n) => ({ name: `Later ${n}`, schedule: onceAt(server.inMs(2 * DAY)) })),
  ])
  await page.setViewportSize({ width: 1280, height: 720 })
  await open('/')
  await page.getByRole('radio', { name: 'Next 24 hours' }).check()
  await expect.poll(() => names(page)).toEqual(['Burst', name])
  await shows(page.locator('tbody'), /Burst.*7 fires.*Archive.*4 fires/s)
  const cell = await page.getByRole('cell', { name }).boundingBox()
  for (const text of [name, ...labels]) {
    const { x, width } = await link(page, text).boundingBox()
    expect(x + width).toBeLessThanOrEqual(cell.x + cell.width)
  }

  await page.getByRole('radio', { name: 'All', exact: true }).check()
  await field(page, 'Order').selectOption('By name')
  await expect.poll(async () => (await names(page)).slice(0, 3)).toEqual([name, 'Burst', 'Later 0'])
  await button(page, 'Next').click()
  await expect.poll(() => names(page)).not.toContain('Burst')
  const second = await names(page)
  expect((await link(page, second[0]).boundingBox()).y).toBeGreaterThan(0)
  await page.getByRole('radio', { name: '7d' }).check()
  expect(page.url()).toMatch(/after=.*range=7d/)

  const last = link(page, second.at(-1))
  await last.scrollIntoViewIfNeeded()
  const { y } = await last.boundingBox()
  await last.click()
  await button(page, 'Run now').waitFor()
  await page.goBack()
  await expect.poll(async () => (await last.boundingBox()).y).toBe(y)
})
