import { expect, test } from 'vitest'
import { until } from '../support/api.ts'
import { startOperator } from './operator.ts'

test('a pool is saved and given to a job, whose tries are shown', async () => {
  const { server, cronfire, attempt, json, claim } = await startOperator()
  const runner = await server.principal('AGENT', { name: 'runner' })
  const add = 'add dump --every 1d --command false --pool DB --policy maxAttempts=2'
  expect((await attempt(add)).err).toMatch(/no pool named .DB./)
  expect((await attempt('pool save db')).err).toMatch(/--max-running/)
  expect((await attempt('pool save db --max-per-second 3/x')).err).toMatch(/30\/m/)
  expect((await cronfire('pool save db --max-per-second 30/m')).out).toMatch('at most one start every 2 seconds')
  await cronfire('pool save db --max-running 2')
  await cronfire(add)
  await cronfire('run dump --yes')
  const first = await claim(runner.token, { commands: true })
  expect((await cronfire('pool')).out).toMatch(/db +1 +0 +at most 2 at once\n/)
  const { fire } = await first.report({ status: 'FAILED', summary: 'Disk full', retryAfterSeconds: 60 })
  expect((await cronfire('show', fire.id)).out).toMatch(/Next try.*\n +1 .*FAILED +Disk full/s)
  await server.advance(60_000)
  await (await until(() => claim(runner.token, { commands: true }))).report({ status: 'SUCCESS' })
  expect((await json('show', fire.id)).attempts.map(({ status }) => status)).toEqual(['FAILED', 'SUCCESS'])

  expect((await attempt('pool delete db')).err).toMatch(/used by “dump”/)
  expect((await json('edit dump --unset pool')).policy).toMatchObject({ pool: null, maxAttempts: 2 })
  await cronfire('pool delete db')
  expect(await json('pool list')).toEqual([])
})
