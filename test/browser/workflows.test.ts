import { expect } from 'vitest'
import {
  addJob,
  button,
  claim,
  errorAt,
  field,
  link,
  loseReply,
  MESSAGE,
  runNow,
  shows,
  test,
  violations,
} from './support.ts'

const node = (page, name) => page.getByRole('group', { name: 'Steps' }).getByTitle(name, { exact: true })
const details = (page, name) => page.getByRole('listitem', { name, exact: true })

test('a run is a live graph, whose failed step is shown and can be gone on from', async ({
  page,
  open,
  api,
  agent,
}) => {
  const steps = [
    { name: 'extract', target: MESSAGE },
    { name: 'orders', target: agent.target },
    { name: 'customers', target: MESSAGE, after: ['extract'] },
    { name: 'load', target: MESSAGE, after: ['orders', 'customers'] },
    { name: 'tidy', target: MESSAGE, when: 'ALWAYS' },
  ]
  const { workflow } = await api.saveWorkflow({ name: 'etl', steps })
  const fire = await runNow(api, await addJob(api, { target: { workflow: { workflowId: workflow.id } } }))
  await open(`/fires/${fire.id}`)
  await shows(node(page, 'orders'), 'Pending')
  await shows(node(page, 'load'), 'Waiting')
  const [orders, customers, load] = await Promise.all(
    ['orders', 'customers', 'load'].map((name) => node(page, name).boundingBox()),
  )
  expect([orders.y === customers.y, load.y > orders.y]).toEqual([true, true])

  await agent.api.recordRunResult({ claimToken: (await claim(agent)).claimToken, status: 'FAILED', summary: 'No disk' })
  await shows(details(page, 'orders'), /Failed.*No disk/s)
  await node(page, 'load').click()
  await shows(details(page, 'load'), /Skipped.*step orders failed/s)
  expect(await violations(page)).toEqual([])

  await button(page, 'Resume run').click()
  await button(page.getByRole('dialog'), 'Resume run').click()
  await shows(node(page, 'customers'), 'Kept')
  await agent.api.recordRunResult({ claimToken: (await claim(agent)).claimToken, status: 'SUCCESS' })
  await shows(node(page, 'load'), 'Succeeded')
})

test('a workflow is made and edited, without losing a secret or someone else’s change', async ({ page, open, api }) => {
  const stored = async () => (await api.workflowByName({ name: 'publish' })).steps
  await api.saveWorkflow({ name: 'taken', steps: [{ name: 'say', target: MESSAGE }] })
  await open('/')
  await link(page, 'Workflows').click()
  await link(page, 'New workflow').click()
  await field(page, 'Name of the workflow').fill('taken')
  await field(page, 'URL').fill('nowhere')
  await page.getByRole('button', { name: /Add a header/ }).click()
  await field(page, 'Name of header 1').fill('x-key')
  await field(page, 'Value of header 1').fill('hunter2')
  await button(page, 'Add step').click()
  await page.getByRole('radio', { name: 'Message' }).check()
  await field(page, 'Conversation').fill('ops')
  await field(page, 'Text').fill('It failed')
  await field(page, 'Runs when').selectOption('FAILED')
  await button(page, 'Save workflow').click()
  expect(await errorAt(page, 'URL')).toMatch(/http/)
  await shows(node(page, 'step1'), 'Needs a change')
  expect(await field(page, 'step2').count()).toBe(0)
  await field(page, 'URL').fill('http://127.0.0.1:9/publish')
  await button(page, 'Save workflow').click()
  expect(await errorAt(page, 'Name of the workflow')).toMatch(/Another workflow/)
  await field(page, 'Name of the workflow').fill('publish')
  await loseReply(page, 'SaveWorkflow')
  await button(page, 'Save workflow').click()
  await page.getByText('No reply came').waitFor()
  await button(page, 'Save workflow').click()

  await link(page, 'Edit').waitFor()
  await link(page, 'Edit').click()
  await page.getByRole('heading', { name: 'Policy' }).click()
  await field(page, 'Attempts').fill('3')
  await node(page, 'step2').click()
  await field(page, 'Name').fill('alert')
  await button(page, 'Save workflow').click()
  await link(page, 'Edit').click()
  await field(page, 'URL').waitFor()
  expect(await stored()).toMatchObject([
    { name: 'step1', after: [], target: { headerNames: ['x-key'] }, policy: { maxAttempts: 3 } },
    { name: 'alert', after: ['step1'], when: 'FAILED', policy: { maxAttempts: null } },
  ])

  await node(page, 'alert').click()
  await button(page, 'Remove step').click()
  await link(page, 'Discard').click()
  await shows(page.getByRole('dialog'), 'Discard your changes?')
  await button(page.getByRole('dialog'), 'Go back').click()
  await api.saveWorkflow({
    name: 'publish',
    steps: [{ name: 'step1', target: { webhook: { url: 'http://127.0.0.1:9/theirs' } } }],
  })
  await button(page, 'Save workflow').click()
  await page.getByText('has been changed since').waitFor()
  expect(await stored()).toMatchObject([{ target: { url: 'http://127.0.0.1:9/theirs' } }])
})
