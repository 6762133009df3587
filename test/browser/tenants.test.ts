import { expect } from 'vitest'
import { createClient } from '../../src/client/index.ts'
import { addJob, button, field, inMenu, link, runNow, shows, test, violations } from './support.ts'

async function signIn(server, api, tenant, role = 'EDITOR') {
  const { token } = await api.issueToken({ tenant, role })
  return { token, api: createClient({ url: server.url, token }) }
}

test('an admin finds a tenant, works in it, limits it and erases it', async ({ page, open, server, api }) => {
  const [main, dialog] = [page.getByRole('main'), page.getByRole('dialog')]
  const switcher = page.getByRole('button', { name: /^Working in/ })
  await addJob(api, { name: 'Own job' })
  await open('/admin')
  await button(page, 'New token').click()
  await dialog.getByText('Agent', { exact: true }).click()
  await shows(dialog, 'Live jobs')
  expect(await page.locator('body').innerText()).not.toMatch(/tenant/i)
  await button(dialog, 'Go back').click()

  const ada = await signIn(server, api, 'ada')
  const job = await addJob(ada.api, { name: 'Tea' })
  await runNow(ada.api, job)
  for (let n = 0; n < 30; n++) await api.saveTenant({ key: `ada/${n}` })
  await link(page, 'Jobs').click()
  await shows(page.getByRole('row', { name: /Tea/ }), /Tea\s+ada/)
  await switcher.click()
  await shows(dialog, 'Type more')
  await field(dialog, 'Search by key').fill('ada')
  await button(dialog, 'ada').waitFor()
  expect(await violations(page)).toEqual([])
  await field(dialog, 'Search by key').press('Enter')
  await shows(switcher, 'ada')
  await page.reload()
  await addJob(ada.api, { name: 'Walk' })
  await shows(main, /Walk.*Tea/s)
  expect(await main.innerText()).not.toMatch('Own job')

  await link(page, 'Tenants').click()
  await shows(main, '31 tenants')
  await button(page, 'Default quotas').click()
  await field(dialog, 'Live jobs, at most').fill('9')
  await button(dialog, 'Save').click()
  await button(page, 'Older').click()
  await shows(page.getByRole('row').last(), /ada\s+2 of 9\s+1\s+0/)
  expect(await violations(page)).toEqual([])
  await link(main, 'ada').click()
  await button(page, 'Change').click()
  await field(dialog, 'Running at once, at most').fill('3')
  await button(dialog, 'Save').click()
  await shows(page.getByRole('region', { name: 'Quotas' }), 'Up to 3')
  await api.saveTenantDefaults({ maxLiveJobs: 12 })
  expect(await api.tenant({ key: 'ada' })).toMatchObject({ maxRunning: 3, maxLiveJobs: 12 })

  await button(page, 'Delete').click()
  await field(dialog, 'Type its key to go ahead').fill('Ada')
  expect(await button(dialog, 'Delete tenant').isDisabled()).toBe(true)
  await field(dialog, 'Type its key to go ahead').fill('ada')
  await button(dialog, 'Delete tenant').dblclick()
  await shows(main, '30 tenants')
  await shows(switcher, 'All tenants')
  expect(await api.tenant({ key: 'ada' })).toBeNull()

  // A tenant's job is edited inside it, and its deletion by someone else signs nobody out.
  const other = await addJob((await signIn(server, api, 'bob')).api)
  await page.goto(`/jobs/${other.id}/edit`)
  await button(page, 'Work in this tenant').click()
  await button(page, 'Save changes').waitFor()
  await api.deleteTenant({ key: 'bob' })
  await shows(main, 'You no longer work in bob')
  await link(page.getByRole('navigation', { name: 'Main' }), 'Jobs').click()
  await shows(main, 'Own job')
})

test("a tenant's own people are offered only what works for them", async ({ page, open, server, api }) => {
  const [main, dialog] = [page.getByRole('main'), page.getByRole('dialog')]
  await addJob(api, { name: 'Own job' })
  await api.createPrincipal({ name: 'pool', role: 'AGENT', shared: true })
  await api.createPrincipal({ name: 'private', role: 'AGENT' })
  const ada = await signIn(server, api, 'ada')
  await open('/', ada.token)
  await button(page, 'Start a sample job').click()
  await shows(page.getByRole('heading', { level: 1 }), 'Hello, cronfire')
  expect(await page.locator('body').innerText()).not.toMatch(/tenant|Admin|Delete/i)
  await (await inMenu(page, 'Cancel job')).click()
  await button(dialog, 'Cancel job').click()
  await button(page, 'Delete').click()
  await button(dialog, 'Delete').click()
  await shows(main, 'No jobs yet')

  await link(page, 'New job').click()
  const kinds = page.getByRole('radiogroup', { name: 'Kind of target' })
  await shows(kinds, /^Agent\s+Message$/)
  await kinds.getByText('Agent').click()
  await shows(page.getByRole('combobox', { name: 'Agent' }), /^Choose…\s+pool \(shared\)$/)
  await field(page, 'Reply to').waitFor()

  await open('/usage', (await signIn(server, api, 'ada', 'VIEWER')).token)
  await shows(page.getByRole('region', { name: 'Quotas' }), 'Up to 1,000')
  expect(await page.locator('body').innerText()).not.toMatch(/tenant|Change|Delete/i)
  expect(await violations(page)).toEqual([])
  await api.deleteTenant({ key: 'ada' })
  await shows(page.getByRole('heading', { level: 1 }), 'Sign in')
})
