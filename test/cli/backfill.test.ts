import { expect, test } from 'vitest'
import { startReceiver } from '../support/receiver.ts'
import { MESSAGE, startOperator } from './operator.ts'

const SPAN = '--from 2024-03-01 --until 2024-03-04'

test("backfill states the count, reads dates in the job's zone, and shows a bar", async () => {
  const { cronfire, attempt, json } = await startOperator()
  await cronfire(`add tidy --cron @daily --tz Asia/Tokyo ${MESSAGE}`)
  expect(await attempt('backfill tidy')).toMatchObject({ code: 1, err: expect.stringContaining('no backfill') })
  expect(await attempt(`backfill tidy ${SPAN}`, { columns: 100, stdin: 'y\n' })).toMatchObject({
    code: 0,
    err: expect.stringMatching(/Run 3 occurrences.*░+ 0\/3/s),
    out: expect.stringMatching(/█+ 3\/3, 3 succeeded/),
  })
  expect(await json('backfill tidy')).toMatchObject({ status: 'COMPLETED', from: '2024-02-29T15:00:00.000Z' })
})

test('backfill exits with 1 after a loss, and --stop stops one', async () => {
  const { cronfire, attempt, json } = await startOperator()
  const receiver = await startReceiver(({ path }, response) => path === '/bad' && response.writeHead(400).end())
  for (const name of ['bad', 'slow']) await cronfire(`add ${name} --cron @daily --webhook ${receiver.url}/${name}`)
  expect(await attempt(`backfill bad ${SPAN} --yes`)).toMatchObject({
    code: 1,
    out: expect.stringContaining('3 failed'),
  })
  await cronfire(`backfill slow ${SPAN} --yes --no-wait`)
  expect(await json('backfill slow --stop')).toMatchObject({ status: 'STOPPED', total: 3 })
})
