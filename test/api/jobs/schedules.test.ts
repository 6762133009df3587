import { expect, test } from 'vitest'
import { apiOf, DAY } from '../../support/api.ts'
import { expectFires, expectJob, jobInput, replaceJob, startCleanServer } from '../../support/jobs.ts'

const SCHEDULE = `description schedule {
  ... on RecurrenceSchedule { rule timezone startAt }
  ... on CronSchedule { dialect timezone }
}`

test('a rule fires as often as it counts, and then ends', async () => {
  const server = await startCleanServer()
  const api = apiOf(server, server.token)
  const job = await api.createJob({
    schedule: { recurrence: { rule: 'FREQ=SECONDLY;COUNT=2' } },
    policy: { missed: 'FIRE_ALL' },
  })
  await expectFires(api, job, ['SUCCESS', 'SUCCESS'])
  await expectJob(api, job, { status: 'EXPIRED', nextFireAt: null })
})

test('a bare rule keeps its phase and zone through updates, and a job its description', async () => {
  const server = await startCleanServer()
  const api = apiOf(server, server.token)
  const rule = 'FREQ=DAILY;INTERVAL=100;BYHOUR=9'
  const startAt = '2019-01-01T00:00:00.000Z'
  const given = {
    description: ' Ask the\nnight shift ',
    dedupeKey: 'k',
    schedule: { recurrence: { rule, timezone: 'Asia/Tokyo', startAt } },
  }
  const job = await api.createJob(given)
  expect((Date.parse(job.nextFireAt) - Date.parse(startAt)) % (100 * DAY)).toBe(0)
  expect((await api.createJob(given)).id).toBe(job.id)

  const moved = await replaceJob(api, job, { schedule: { recurrence: { rule: `${rule};BYMINUTE=0` } } })
  expect(moved.nextFireAt).toBe(job.nextFireAt)
  expect(await api.job(moved.id, SCHEDULE)).toMatchObject({
    description: 'Ask the\nnight shift',
    schedule: { timezone: 'Asia/Tokyo', startAt },
  })

  const pasted = await replaceJob(api, moved, {
    description: ' ',
    schedule: { cron: { expression: 'cron(0 10 * * ? *)' } },
  })
  expect(await api.job(pasted.id, SCHEDULE)).toEqual({
    description: null,
    schedule: { dialect: 'EVENTBRIDGE', timezone: 'Asia/Tokyo' },
  })
})

test('a refusal names its job and field, and a preview shows a month', async () => {
  const server = await startCleanServer()
  const api = apiOf(server, server.token)
  const schedules = [
    { recurrence: { rule: 'FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30' } },
    { cron: { expression: '0 0 12 ? * 2' } },
  ]
  const { userErrors } = await api.attempt('createCronJobs', {
    jobs: schedules.map((schedule) => jobInput({ schedule })),
  })
  expect(userErrors.map(({ field }) => field.join('.'))).toEqual([
    'input.jobs.0.schedule.recurrence.rule',
    'input.jobs.1.schedule.cron.dialect',
  ])

  const { previewSchedule } = await api.query(`{
    previewSchedule(schedule: { cron: { expression: "0 0,9 LW * *", timezone: "Asia/Tokyo" } }, from: "2030-02-01T00:00:00Z") {
      month(ahead: 1) { year month timezone days { date count firstTime } }
    }
  }`)
  const { days, ...month } = previewSchedule.month
  expect(month).toEqual({ year: 2030, month: 3, timezone: 'Asia/Tokyo' })
  expect(days.filter(({ count }) => count > 0)).toEqual([{ date: 29, count: 2, firstTime: '00:00:00' }])
})

test('a preview ends at the run limit or the expiry, in its list and in each month', async () => {
  const server = await startCleanServer()
  async function preview(limits) {
    const { previewSchedule } = await server.query(`{
      previewSchedule(schedule: { cron: { expression: "0 9,17 * * *" } }, from: "2099-01-30T00:00:00Z", count: 9, ${limits}) {
        occurrences month(ahead: 1) { days { count } } } }`)
    return [previewSchedule.occurrences.length, previewSchedule.month.days.slice(0, 3).map(({ count }) => count)]
  }
  expect(await preview('maxRuns: 7')).toEqual([7, [2, 1, 0]])
  expect(await preview('maxRuns: 3')).toEqual([3, [0, 0, 0]])
  expect(await preview('maxRuns: 7, expiresAt: "2099-02-01T17:00:00Z"')).toEqual([5, [1, 0, 0]])
})
