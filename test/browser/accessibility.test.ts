import { expect } from 'vitest'
import { addJob, button, claim, MESSAGE, runNow, test, violations } from './support.ts'

/** Fills the server so that every view has something to show, and gives each address with a text that it ends on. */
async function furnish(api, agent) {
  const name = `Triage ${'of-a-very-long-name-'.repeat(6)}`
  const job = await addJob(api, { name, labels: ['support'], target: agent.target })
  const fires = []
  for (const status of ['SUCCESS', 'PARTIAL', 'SKIPPED', 'FAILED', null]) {
    fires.push(await runNow(api, job))
    const { claimToken } = await claim(agent)
    if (status) await agent.api.recordRunResult({ claimToken, status, summary: 'As it went', output: { log: 'a\nb' } })
  }
  await api.updateCronJob({ id: job.id, expectedVersion: job.version, patch: { policy: { overlap: 'QUEUE' } } })
  const { workflow } = await api.saveWorkflow({ name: 'greet', steps: [{ name: 'say', target: MESSAGE }] })
  const handedOff = await runNow(api, await addJob(api, { target: { workflow: { workflowId: workflow.id } } }))
  const own = await addJob(agent.api)
  await agent.api.cancelCronJob({ id: own.id, expectedVersion: own.version, reason: 'Nobody reads it' })
  return [
    ['/', 'Greeting'],
    [`/jobs/${job.id}`, 'As it went'],
    [`/jobs/${job.id}/changes`, 'Queue'],
    [`/jobs/${job.id}/edit`, 'Every hour'],
    ['/jobs/new', 'Monday'],
    ['/fires', 'As it went'],
    [`/fires/${fires[3].id}`, 'As it went'],
    [`/fires/${fires[4].id}`, 'Last heartbeat'],
    [`/fires/${handedOff.id}`, 'Workflow run'],
    ['/workflows', '1 step'],
    [`/workflows/${workflow.id}`, 'Recent runs'],
    [`/workflows/${workflow.id}/edit`, 'Remove step'],
    ['/inbox', 'Nobody reads it'],
    ['/inbox/notifications', 'Lost a run'],
    ['/admin/channels', 'No channels yet'],
    ['/admin/server', 'Suspend'],
    ['/admin', 'bot'],
  ]
}

test.for([
  { colorScheme: 'light', width: 1360 },
  { colorScheme: 'dark', width: 1360 },
  { colorScheme: 'light', width: 360 },
])(
  'every view passes axe and fits the screen: $colorScheme, $width px',
  { timeout: 180_000 },
  async ({ colorScheme, width }, { page, open, api, agent }) => {
    await page.emulateMedia({ colorScheme })
    await page.setViewportSize({ width, height: 900 })
    const views = await furnish(api, agent)
    await open('/')
    for (const [path, text] of views) {
      await page.evaluate((path) => history.pushState(null, '', path), path)
      await page.getByRole('main').getByText(text).first().waitFor()
      await expect.poll(() => page.getByRole('status', { name: 'Loading' }).count()).toBe(0)
      expect.soft(await violations(page), path).toEqual([])
      expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(width)
    }
    await button(page, 'New token').click()
    await page.getByRole('radio', { name: 'Agent' }).check()
    expect(await violations(page)).toEqual([])
  },
)
