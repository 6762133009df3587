import { expect } from 'vitest'
import { addJob, button, claim, errorAt, field, link, runNow, shows, test, violations } from './support.ts'

test('a pool is made in the editor, and its page shows what runs and waits', async ({ page, open, api, agent }) => {
  const { target } = agent
  await open(`/jobs/${(await addJob(api, { target })).id}/edit`)
  await page.getByText('Policy and limits').click()
  expect(await link(page, 'Pools').count()).toBe(0)
  await field(page, 'Pool').selectOption({ label: 'New pool…' })
  await field(page.getByRole('dialog'), 'Name').fill('Model')
  await button(page, 'Save pool').click()
  expect(await errorAt(page, 'Running at once, at most')).toMatch('needs')
  await field(page, 'Running at once, at most').fill('1')
  await button(page, 'Save pool').click()
  await button(page, 'Save changes').click()
  await button(page, 'Skip next').waitFor()
  await shows(page.getByRole('main'), /Pool\s+Model/)

  await link(page, 'Pools').click()
  await runNow(api, (await api.cronJobs()).nodes[0])
  await runNow(api, await addJob(api, { target, policy: { pool: 'model' } }))
  await claim(agent)
  await shows(page.getByRole('main'), /1 running, 1 waiting\s+Allows at most 1 at once/)
  expect(await violations(page)).toEqual([])
  await button(page, 'Edit').click()
  await field(page, 'Starts a second, at most').fill('0.1')
  await button(page, 'Save pool').click()
  await shows(page.getByRole('main'), '1 at once and one start every 10 seconds')
  await button(page, 'Delete').click()
  await button(page.getByRole('dialog'), 'Delete').click()
  await shows(page.getByRole('dialog'), 'used by “Greeting”')
})

test('a fire shows its tries once one has failed', async ({ page, open, api, agent }) => {
  const { target } = agent
  const fire = await runNow(api, await addJob(api, { target, policy: { maxAttempts: 3 } }))
  const { claimToken } = await claim(agent)
  await open(`/fires/${fire.id}`)
  const tries = page.getByRole('region', { name: 'Tries' })
  await shows(page.getByRole('main'), 'Last heartbeat')
  expect(await tries.count()).toBe(0)
  await agent.api.recordRunResult({ claimToken, status: 'FAILED', summary: 'Rate limited', output: { code: 429 } })
  await shows(tries, /Try 1.*Failed.*Rate limited/s)
  await agent.api.recordRunResult({ claimToken: (await claim(agent)).claimToken, status: 'SUCCESS' })
  await shows(tries, /Try 2.*Succeeded/s)
  expect(await violations(page)).toEqual([])
})
