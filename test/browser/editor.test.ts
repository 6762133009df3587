import { expect } from 'vitest'
import { startReceiver } from '../support/receiver.ts'
import { addJob, addPrincipal, button, errorAt, field, link, MESSAGE, shows, test } from './support.ts'

const choose = (page, name) => page.getByRole('radio', { name, exact: true }).check()
const preview = (page) => page.getByRole('region', { name: 'Preview' })
const newest = async (api) => (await api.cronJobs({ first: 1 })).nodes[0]

test('the preview follows the typing, in words and dates, and errors stand at their fields', async ({
  page,
  open,
  api,
}) => {
  await open('/jobs/new')
  await field(page, 'Name').fill('New year')
  await field(page, 'Expression').fill('61 * * * *')
  expect(await errorAt(page, 'Expression')).toMatch('61')
  await field(page, 'Expression').fill('30 9 1 1 *')
  await field(page, 'Time zone').fill('Asia/Tokyo')
  await shows(preview(page), /January.*Jan 1, \d{4}, 00:30:00/s)

  await field(page, 'URL').fill('ftp://127.0.0.1/')
  await field(page, 'Payload').fill('{ oops')
  await button(page, 'Create job').click()
  expect(await errorAt(page, 'Payload')).toMatch('not JSON')
  await field(page, 'Payload').fill('')
  await button(page, 'Create job').click()
  expect(await errorAt(page, 'URL')).toMatch('http')

  await field(page, 'URL').fill('http://127.0.0.1:8099/')
  await page.getByText('Policy and limits').click()
  await field(page, 'Attempts').fill('0')
  await page.getByText('Policy and limits').click()
  await button(page, 'Create job').click()
  await field(page, 'Attempts').and(page.locator(':focus')).waitFor()
  expect(await newest(api)).toBeUndefined()
})

test('every kind of schedule and target is created, and comes back into the editor unchanged', async ({
  page,
  open,
  api,
  agent,
}) => {
  await api.saveWorkflow({ name: 'greet', steps: [{ name: 'say', target: MESSAGE }] })
  const cases = [
    {
      kinds: ['Cron', 'Webhook'],
      typed: { Expression: '0 4 * * *', URL: 'http://127.0.0.1:8099/a', Payload: '{"a":1}' },
      job: { schedule: { expression: '0 4 * * *' }, target: { url: 'http://127.0.0.1:8099/a', payload: { a: 1 } } },
    },
    {
      kinds: ['Interval', 'Message'],
      typed: { Every: '90', Conversation: 'team', Text: 'Hi' },
      job: { schedule: { everySeconds: 5400 }, target: { conversationId: 'team', text: 'Hi' } },
    },
    {
      kinds: ['Once', 'Agent'],
      typed: { 'Run at': '2099-03-04T05:06', Prompt: 'Go' },
      picked: { Agent: 'bot' },
      job: { schedule: { runAt: '2099-03-04T05:06:00.000Z' }, target: { agent: { id: agent.id }, message: 'Go' } },
    },
    {
      kinds: ['Cron', 'Command'],
      typed: { 'Shell command': 'true' },
      picked: { Runner: 'bot' },
      job: { target: { command: 'true' } },
    },
    {
      kinds: ['Cron', 'Action'],
      typed: { Input: '{"text":"a"}' },
      picked: { Action: 'echo' },
      job: { target: { name: 'echo', input: { text: 'a' } } },
    },
    { kinds: ['Cron', 'Workflow'], picked: { Workflow: 'greet' }, job: { target: { workflow: { name: 'greet' } } } },
  ]
  for (const { kinds, typed = {}, picked = {}, job } of cases) {
    await open('/jobs/new')
    await field(page, 'Name').fill(kinds.join(' '))
    for (const kind of kinds) await choose(page, kind)
    for (const [label, text] of Object.entries(typed)) await field(page, label).fill(text)
    for (const [name, label] of Object.entries(picked))
      await page.getByRole('combobox', { name }).selectOption({ label })
    await page.getByRole('checkbox', { name: 'Start paused' }).check()
    await button(page, 'Create job').click()
    await page.getByRole('link', { name: 'Edit' }).click()
    const created = await newest(api)
    expect(created).toMatchObject({ ...job, status: 'PAUSED' })

    await field(page, 'Name').fill('Renamed')
    await button(page, 'Save changes').click()
    await shows(page.getByRole('heading', { level: 1 }), 'Renamed')
    expect(await newest(api)).toMatchObject({
      schedule: created.schedule,
      target: created.target,
      policy: created.policy,
    })
  }
})

test('editing a webhook keeps the secret headers that were not retyped', async ({ page, open, server, api }) => {
  const receiver = await startReceiver()
  const headers = [
    { name: 'x-kept', value: 'one' },
    { name: 'x-retyped', value: 'two' },
  ]
  const job = await addJob(api, { target: { webhook: { url: receiver.url, headers } } })
  await open(`/jobs/${job.id}/edit`)
  await field(page, 'Value of header 2').fill('three')
  await button(page, 'Add a header').click()
  await button(page, 'Save changes').click()
  await button(page, 'Run now').waitFor()
  await server.advance(3_600_000)
  await expect.poll(() => receiver.requests[0]?.headers).toMatchObject({ 'x-kept': 'one', 'x-retyped': 'three' })
})

test('a drift error offers the fresh state, and loses neither what was typed nor the other edit', async ({
  page,
  open,
  api,
}) => {
  const job = await addJob(api)
  await open(`/jobs/${job.id}/edit`)
  await field(page, 'Text').fill('Typed with care')
  await api.updateCronJob({ id: job.id, expectedVersion: job.version, patch: { name: 'Renamed elsewhere' } })
  await button(page, 'Save changes').click()
  await shows(page.getByRole('alert'), /changed while you were editing.*Renamed elsewhere/s)

  await button(page, 'Keep my edits on the latest version').click()
  expect(await field(page, 'Name').inputValue()).toBe('Renamed elsewhere')
  await button(page, 'Save changes').click()
  await button(page, 'Run now').waitFor()
  expect(await newest(api)).toMatchObject({ name: 'Renamed elsewhere', target: { text: 'Typed with care' } })
})

test('a schedule that is over is refused at its time, until that is corrected', async ({ page, open }) => {
  await open('/jobs/new')
  await field(page, 'Name').fill('Launch')
  await page.getByRole('radio', { name: 'Once' }).check()
  await field(page, 'Run at').fill('2020-01-01T00:00')
  await page.getByRole('radio', { name: 'Message' }).check()
  await field(page, 'Conversation').fill('team')
  await field(page, 'Text').fill('Go')
  await button(page, 'Create job').click()
  expect(await errorAt(page, 'Run at')).toMatch('no occurrence')

  await field(page, 'Run at').fill('2099-01-01T00:00')
  await page.locator('[aria-invalid=true]').waitFor({ state: 'detached' })
  await button(page, 'Create job').click()
  await shows(page.getByRole('note'), 'Jan 1, 2099')
})

test('the editor shows a hidden fault, hides secrets, keeps to the limits and owns up to a job that exists', async ({
  page,
  open,
  server,
  api,
}) => {
  await addPrincipal(server, api, 'bot', 'AGENT')
  const policy = page.getByText('Policy and limits', { exact: true })
  await open('/jobs/new')
  await field(page, 'Name').fill('Report')
  await field(page, 'Expression').fill('0 9 * 1 *')
  await field(page, 'Starts').fill('2099-01-01T00:00')
  await policy.click()
  const dates = () => preview(page).locator('.occurrences li').count()
  await field(page, 'Run limit').fill('4')
  await expect.poll(dates).toBe(4)
  await field(page, 'Expires').fill('2099-01-03T09:00')
  await expect.poll(dates).toBe(2)
  await field(page, 'Dedupe key').fill('report')

  // A field for agents only, and then a time that is half typed in a closed section.
  await choose(page, 'Agent')
  const forAgents = page.locator('[name="policy.claimTimeoutSeconds"]')
  await forAgents.fill('soon')
  await choose(page, 'Webhook')
  await field(page, 'URL').fill('http://127.0.0.1:8099/')
  await button(page, 'Create job').click()
  await forAgents.and(page.locator(':focus')).fill('')
  await field(page, 'Expires').press('Backspace')
  await policy.click()
  await button(page, 'Create job').click()
  await field(page, 'Expires').and(page.locator(':focus')).fill('')

  await button(page, 'Add a header').click()
  expect(await field(page, 'Value of header 1').getAttribute('type')).toBe('password')
  await button(page, 'Show what I type').click()
  expect(await field(page, 'Value of header 1').getAttribute('type')).toBe('text')

  const twin = {
    name: 'Report',
    dedupeKey: 'report',
    maxRuns: 4,
    target: { webhook: { url: 'http://127.0.0.1:8099/' } },
  }
  await addJob(api, { ...twin, schedule: { cron: { expression: '0 9 * 1 *', startAt: '2099-01-01T00:00:00Z' } } })
  await button(page, 'Create job').click()
  await shows(page.getByRole('alert'), 'No new job was made')
  await field(page, 'Dedupe key').fill('report-2')
  await button(page, 'Create job').click()
  await button(page, 'Run now').waitFor()
  expect((await newest(api)).dedupeKey).toBe('report-2')
})

test('the editor asks before a link or Back discards what was typed', async ({ page, open }) => {
  const dialog = page.getByRole('dialog')
  await open('/')
  await link(page, 'New job').click()
  await link(page, 'Discard').click()
  await link(page, 'New job').click()
  await field(page, 'Name').fill('Typed with care')
  for (const name of ['Discard', 'Fires']) {
    await link(page, name).click()
    await button(dialog, 'Go back').click()
  }
  expect(await field(page, 'Name').inputValue()).toBe('Typed with care')
  await page.evaluate(() => history.back())
  await button(dialog, 'Discard').click()
  await shows(page.getByRole('main'), 'No jobs yet')
})
