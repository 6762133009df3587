import { describe, expect, test } from 'vitest'
import { eventually, JOB, until } from '../support/api.ts'
import { freshEmbedded, freshPostgres, hasPostgres } from '../support/database.ts'
import { startProcess } from '../support/process.ts'
import { startReceiver } from '../support/receiver.ts'

const EVENTS = `subscription($after: String) {
  fireStatusChanged(after: $after) { cursor from to resultStatus fire { id } }
}`

describe.each([['embedded', freshEmbedded], ...(hasPostgres ? [['PostgreSQL', freshPostgres]] : [])])(
  'on %s',
  (_, fresh) => {
    test('a job is fired, replaced, run and cancelled around a kill -9, with whole history and no gap in events', async () => {
      const database = await fresh()
      const receiver = await startReceiver()
      const first = await startProcess(database)
      const start = await first.eventCursor()
      const before = first.subscribe(EVENTS, { after: start })
      const job = await first.createJob({
        schedule: { cron: { expression: '* * * * * *' } },
        target: { webhook: { url: receiver.url } },
        policy: { overlap: 'ALLOW' },
      })
      await until(() => before.events.filter((event) => event.resultStatus === 'SUCCESS').length >= 2)
      const patch = { name: 'renamed' }
      const { cronJob: next } = await first.mutate(
        'updateCronJob',
        { id: job.id, expectedVersion: 1, patch },
        `cronJob { ${JOB} }`,
      )
      await until(() => receiver.requests.some(({ body }) => body.data.cronJobId === next.id))
      await first.kill('SIGKILL')
      await until(() => before.ended)

      const second = await startProcess(database)
      const after = second.subscribe(EVENTS, { after: before.events.at(-1).cursor })
      const sent = receiver.requests.length
      await until(() => receiver.requests.length > sent + 1)
      const { fire: manual } = await eventually(() =>
        second.confirm('runCronJobNow', { id: next.id, expectedVersion: 1 }),
      )
      const { cronJob } = await second.confirm('cancelCronJob', { id: next.id, expectedVersion: 1 })
      expect(cronJob.status).toBe('CANCELLED')

      const fires = await eventually(async () => {
        const all = await second.fires(next.id)
        expect(all.filter((fire) => fire.status !== 'FINISHED')).toEqual([])
        return all
      })
      expect(fires.find((fire) => fire.id === manual.id)).toMatchObject({ manual: true, result: { status: 'SUCCESS' } })
      const scheduled = fires.filter((fire) => !fire.manual)
      const seconds = (Date.parse(scheduled.at(-1).scheduledFor) - Date.parse(job.nextFireAt)) / 1000 + 1
      expect(scheduled.reduce((sum, fire) => sum + 1 + fire.missedOccurrences, 0)).toBe(seconds)
      const ran = fires.filter((fire) => fire.result.reason !== 'CANCELLED')
      expect(new Set(ran.map((fire) => fire.result.status))).toEqual(new Set(['SUCCESS']))
      expect(new Set(receiver.requests.map(({ headers }) => headers['webhook-id']))).toEqual(
        new Set(ran.map((fire) => fire.id)),
      )

      const replay = second.subscribe(EVENTS, { after: start })
      await until(() => replay.events.filter((event) => event.to === 'FINISHED').length === fires.length)
      await eventually(() => expect([...before.events, ...after.events]).toEqual(replay.events))
      expect(await second.kill('SIGTERM')).toMatchObject({ code: 0 })
    })
  },
)
