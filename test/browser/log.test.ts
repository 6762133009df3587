import { expect } from 'vitest'
import { addJob, button, claim, field, runNow, shows, test, violations } from './support.ts'

test('a log appears while its fire runs, and can be searched from its first line', async ({
  page,
  open,
  api,
  agent,
}) => {
  const fire = await runNow(api, await addJob(api, { target: agent.target }))
  const { claimToken } = await claim(agent)
  await open(`/fires/${fire.id}`)
  await shows(page.getByRole('main'), 'Last progress')
  const log = page.getByRole('region', { name: 'Log', exact: true })
  expect(await log.count()).toBe(0)

  const rows = Array.from({ length: 20_000 }, (_, row) => `copied row ${row}\n`).join('')
  await agent.api.appendLog({ claimToken, text: `\x1b[31mERROR (disk): <b>full</b>\x1b[0m\n${rows}` })
  await agent.api.appendLog({ claimToken, text: 'half a li', offset: 1_000_000 })
  await shows(log, /20,003 lines.*row 19999.*bytes were dropped here.*half a li/s)
  await agent.api.appendLog({ claimToken, text: 'ne\n' })
  await shows(log, /20,003 lines.*half a line/s)
  expect(await violations(page)).toEqual([])

  await field(log, 'Search the log').fill('error (')
  await shows(log, /1 of 20,003 lines.*ERROR \(disk\): <b>full<\/b>/s)
  await button(log, '1').click()
  await shows(log, /full<\/b>\s+2\s+copied row 0/)
  await button(log, 'End').click()
  await shows(log, 'half a line')
})
