import { expect, test } from 'vitest'
import { MESSAGE, startOperator } from './operator.ts'

test('edit and export keep a start that was typed, and no other', async () => {
  const { cronfire, json, server } = await startOperator()
  const startAt = server.inMs(3_600_000)
  await cronfire(`add typed --every 1d --start ${startAt} ${MESSAGE}`)
  const plain = await json(`add plain --every 1d ${MESSAGE}`)
  const starts = async () =>
    Object.fromEntries((await json('export')).jobs.map(({ name, schedule }) => [name, schedule.startAt]))

  expect((await json('edit plain --end 2090-01-01')).nextFireAt).toBe(plain.nextFireAt)
  expect((await json(`edit plain --start ${plain.schedule.startAt}`)).changedFields).toEqual([])
  expect(await starts()).toEqual({ typed: startAt })

  expect((await json('edit typed --every 5m')).nextFireAt).toBe(startAt)
  expect((await json('edit plain --every 5m')).nextFireAt < startAt).toBe(true)
  for (const name of ['typed', 'plain']) await cronfire(`edit ${name} --cron @daily`)
  expect(await starts()).toEqual({ typed: startAt })
})
