import { expect, test } from 'vitest'
import { jobInput, runNow, startCleanServer } from '../../support/jobs.ts'

test('an observer hears of each change that was committed, by name, and of none that was refused', async () => {
  const server = await startCleanServer()
  const heard = []
  server.app.services.db.observers.add(({ name, ended }) => heard.push([name, ended.fires.length]))
  await runNow(server, await server.createJob({ dedupeKey: 'key' }))
  await server.attempt('createCronJob', { job: jobInput({ name: 'other', dedupeKey: 'key' }) })
  expect(heard.filter(([name]) => ['create', 'request', 'decide'].includes(name))).toEqual([
    ['create', 0],
    ['request', 0],
    ['decide', 1],
  ])
})
