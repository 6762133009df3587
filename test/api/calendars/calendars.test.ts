import { expect, test } from 'vitest'
import { eventually } from '../../support/api.ts'
import {
  cancelJob,
  codesOf,
  createJobs,
  duplicateJob,
  expectFires,
  expectJob,
  jobInput,
  letSchedulerLook,
  onceAt,
  replaceJob,
  startCleanServer,
} from '../../support/jobs.ts'
import { auditOf, BLOCKED, cron, minutes, preview, saveCalendar, WEEKEND } from './support.ts'

// 1 January 2040 is a Sunday.
const at = (dayAndTime) => `2040-01-${dayAndTime}:00.000Z`

test('a preview says what holidays, weekends and periods leave out or move, and why', async () => {
  const server = await startCleanServer()
  const bavaria = await saveCalendar(server, { weekdays: WEEKEND, holidays: [' de-by '] })
  expect(bavaria.description).toBe('Blocks Saturdays, Sundays and the public holidays of DE-BY')
  const except = { calendarIds: [bavaria.id], shift: 'PREVIOUS_DAY' }
  const last = await preview(server, cron('0 9 L * *', 'Europe/Berlin'), except, '2040-02-01T00:00:00Z', 3)
  expect(minutes(last.occurrences)).toEqual(['2040-02-29T08:00', '2040-03-29T07:00', '2040-04-30T07:00'])
  expect(last.blockedOccurrences).toEqual([
    {
      at: '2040-03-31T07:00:00.000Z',
      movedTo: last.occurrences[1],
      count: 1,
      reason: 'Saturday',
      calendarName: 'Days off',
    },
  ])
  expect(last.description).toMatch(
    /, except when blocked by the calendar “Days off”; a blocked occurrence moves to the previous free day$/,
  )

  const reasons = async (holidays, expression, from, count) => {
    const { id } = await saveCalendar(server, { name: 'other', holidays })
    const { blockedOccurrences } = await preview(
      server,
      cron(expression),
      { calendarIds: [id] },
      `${from}T00:00:00Z`,
      count,
    )
    return blockedOccurrences.map(({ at, reason }) => `${at.slice(0, 10)} ${reason}`)
  }
  expect(await reasons(['DE'], '0 9 * * FRI', '2140-04-01', 5)).toEqual(['2140-04-01 Good Friday'])
  // Observed days count, also across the new year. Observances and half days do not.
  expect(await reasons(['US'], '0 9 * * FRI', '2027-12-20', 1)).toEqual([
    '2027-12-24 Christmas Day (substitute day)',
    '2027-12-31 New Year’s Day (substitute day)',
  ])
  expect(await reasons(['US'], '0 9 * * FRI', '2028-11-09', 1)).toEqual(['2028-11-10 Veterans Day (substitute day)'])
  expect(await reasons(['US', 'IS'], '0 9 14,24 2,12 *', '2030-01-01', 4)).toEqual([])
  expect(await reasons(['KR'], '0 9 * * *', '2027-09-13', 2)).toEqual(
    [14, 15, 16].map((day) => `2027-09-${day} Korean Thanksgiving`),
  )

  // An interval goes by UTC's days unless it is given a zone.
  const interval = { interval: { everySeconds: 6 * 3600, startAt: at('06T12:00') } }
  const inZone = (timezone) => preview(server, interval, { calendarIds: [bavaria.id], timezone }, at('13T11:00'), 3)
  expect((await inZone(null)).occurrences).toEqual([at('13T12:00'), at('13T18:00'), at('16T00:00')])
  expect((await inZone('asia/tokyo')).occurrences).toEqual([at('13T12:00'), at('15T18:00'), at('16T00:00')])

  const freeze = { periods: [{ from: at('02T00:00'), until: at('04T00:00') }] }
  expect(await preview(server, cron('* * * * * *'), freeze, '2040-01-01T23:59:59Z', 1)).toMatchObject({
    occurrences: [at('04T00:00')],
    blockedOccurrences: [{ at: at('02T00:00'), count: 172_800, movedTo: null, calendarName: null }],
  })
})

test('bad calendars and exceptions are refused with their cause', async () => {
  const server = await startCleanServer()
  const [viewer, agent] = [await server.principal('VIEWER'), await server.principal('AGENT')]
  const refusal = async (input) => (await server.attempt('saveCalendar', { name: 'x', ...input })).userErrors[0]
  expect((await refusal({ holidays: ['DE-XX'] })).message).toMatch(/"DE-XX"\. Write DE, .*DE-BY/)
  expect((await refusal({ holidays: ['Germany'] })).message).toMatch(/Write DE\.$/)
  expect(await refusal({ dates: ['2030-02-30'] })).toMatchObject({ field: ['input', 'dates', '0'] })
  expect((await refusal({ periods: [{ from: at('02T00:00'), until: at('02T00:00') }] })).message).toBe(
    'until must be after from.',
  )
  expect((await refusal({ ics: 'hello' })).message).toMatch(/is not an \.ics file/)
  for (const api of [viewer, agent])
    expect(codesOf(await api.attempt('saveCalendar', { name: 'x' }))).toEqual(['FORBIDDEN'])

  const { id } = await saveCalendar(server, { weekdays: WEEKEND, holidays: ['US'] })
  const create = async (schedule, except, more = {}) => {
    const [error] = (await agent.attempt('createCronJob', { job: jobInput({ schedule, except, ...more }) })).userErrors
    return error && `${error.code} ${error.field.slice(2).join('.')}`
  }
  const calendarIds = [id]
  expect(await create(cron('0 9 * * SAT'), { calendarIds })).toBe('NO_FUTURE_OCCURRENCE except')
  expect(await create(cron('0 9 25 12 *'), { calendarIds }, { enabled: false })).toBe('NO_FUTURE_OCCURRENCE except')
  expect(await create(cron('0 9 * * SAT'), { calendarIds, shift: 'NEXT_DAY' })).toBeUndefined()
  expect(await create(cron('* * * * * *'), { calendarIds, shift: 'NEXT_DAY' })).toBe('INVALID_INPUT except.shift')
  expect(await create(cron('@daily'), { shift: 'NEXT_DAY' })).toBe('INVALID_INPUT except.shift')
  expect(await create(cron('@daily'), { calendarIds, timezone: 'Mars' })).toBe('INVALID_INPUT except.timezone')
  expect(await create(cron('@daily'), { calendarIds: ['cal_none'] })).toBe('NOT_FOUND except.calendarIds')
  expect(codesOf(await preview(viewer, cron('0 9 * * SAT'), { calendarIds }))).toEqual(['NO_FUTURE_OCCURRENCE'])
})

test('a blocked occurrence is no occurrence, also after downtime, and a moved one fires once', async () => {
  const server = await startCleanServer()
  await server.advanceTo(at('06T10:00'))
  const calendarIds = [(await saveCalendar(server, { weekdays: WEEKEND })).id]
  const [all, merged, once] = await createJobs(server, [
    { schedule: cron('0 9 * * *'), except: { calendarIds }, policy: { missed: 'FIRE_ALL' } },
    { schedule: cron('0 9 * * *'), except: { calendarIds, shift: 'NEXT_DAY' } },
    { schedule: onceAt(at('07T12:00')), except: { calendarIds, shift: 'NEXT_DAY' } },
  ])
  await server.advanceTo(at('07T10:00'))
  expect((await server.job(all.id, 'diagnosis { summary }')).diagnosis.summary).toContain(
    `The occurrence at ${at('07T09:00')} was left out: Saturday (calendar “Days off”). The occurrence at ${at('08T09:00')} will be left out: Sunday`,
  )
  await server.downFor(Date.parse(at('10T10:00')) - +server.now())
  const fires = await expectFires(server, all, ['SUCCESS', 'SUCCESS'])
  expect(fires.map((fire) => [fire.scheduledFor, fire.missedOccurrences])).toEqual([
    [at('09T09:00'), 0],
    [at('10T09:00'), 0],
  ])
  expect(await expectFires(server, merged, ['SUCCESS'])).toMatchObject([{ missedOccurrences: 1 }])
  expect(await expectFires(server, once, ['SUCCESS'])).toMatchObject([{ scheduledFor: at('09T12:00') }])
  await expectJob(server, once, { status: 'COMPLETED' })

  // An update keeps the exceptions, replaces them whole, or clears them.
  await server.advanceTo(at('13T10:00'))
  await expectJob(server, merged, { nextFireAt: at('16T09:00') })
  const renamed = await replaceJob(server, merged, { name: 'renamed' })
  expect((await server.job(renamed.id, BLOCKED)).blockedOccurrences[0]).toMatchObject({
    at: at('14T09:00'),
    movedTo: at('16T09:00'),
  })
  const cleared = await replaceJob(server, renamed, { except: null })
  expect(await server.job(cleared.id, 'nextFireAt changedFields')).toEqual({
    nextFireAt: at('14T09:00'),
    changedFields: ['except'],
  })
})

test('a long catch-up passes over blocked days', async () => {
  const server = await startCleanServer()
  await server.advanceTo(at('01T10:00'))
  const calendarIds = [(await saveCalendar(server, { weekdays: WEEKEND })).id]
  const job = await server.createJob({
    schedule: cron('0 9 * * *'),
    except: { calendarIds },
    policy: { missed: 'FIRE_ALL' },
  })
  await server.downFor(Date.parse('2040-02-11T10:00:00Z') - +server.now())
  const fires = await expectFires(server, job, Array(30).fill('SUCCESS'))
  expect(fires.filter(({ scheduledFor }) => new Date(scheduledFor).getUTCDay() % 6 === 0)).toEqual([])
})

test('a save holds at once for every job, with an audit entry, and a calendar in use cannot be deleted', async () => {
  const server = await startCleanServer()
  const editor = await server.principal('EDITOR')
  await server.advanceTo(at('02T10:00'))
  const { id } = await saveCalendar(server, { dates: ['2040-01-03'] })
  const except = { calendarIds: [id] }
  const [daily, wednesdays, once, paused] = await createJobs(server, [
    { name: 'daily', schedule: cron('0 9 * * *'), except },
    { schedule: cron('0 9 * * WED'), except },
    { schedule: onceAt(at('04T09:00')), except },
    { schedule: cron('0 9 * * *'), except, enabled: false },
  ])
  expect(daily.nextFireAt).toBe(at('04T09:00'))
  expect((await saveCalendar(editor, { name: 'days OFF', weekdays: ['WEDNESDAY'] })).id).toBe(id)
  expect((await server.job(daily.id)).nextFireAt).toBe(at('03T09:00'))
  expect((await server.job(wednesdays.id, 'diagnosis { stage }')).diagnosis.stage).toBe('SCHEDULE')
  await eventually(async () => expect((await auditOf(server, paused))[0].action).toBe('CALENDAR'))
  await saveCalendar(server, { weekdays: ['WEDNESDAY'] })
  await server.advanceTo(at('04T10:00'))
  expect(await expectFires(server, daily, ['SUCCESS'])).toMatchObject([
    { scheduledFor: at('03T09:00'), missedOccurrences: 0 },
  ])
  await expectJob(server, once, { status: 'EXPIRED', runCount: 0 })
  expect((await server.job(once.id, 'diagnosis { summary }')).diagnosis.summary).toMatch(
    /never ran.*left out: Wednesday/,
  )
  expect((await auditOf(server, daily)).filter(({ action }) => action === 'CALENDAR')).toEqual([
    {
      action: 'CALENDAR',
      summary: `Changed the calendar “days OFF”; the next fire is now at ${at('03T09:00')}`,
      principal: { name: 'editor' },
    },
  ])
  await saveCalendar(server, {})
  await server.advanceTo(at('11T09:00'))
  await expectFires(server, wednesdays, ['SUCCESS'])

  expect(codesOf(await server.attempt('deleteCalendar', { id }))).toEqual(['IN_USE'])
  for (const job of [daily, wednesdays, paused]) await cancelJob(server, job)
  expect(await server.mutate('deleteCalendar', { id }, 'deletedId')).toMatchObject({ deletedId: id })
  expect((await server.job(daily.id, 'schedule { description }')).schedule.description).toMatch(/has been deleted/)
  expect(await server.job((await duplicateJob(server, daily)).id, 'except { shift }')).toEqual({ except: null })
})

test('a save holds for jobs that come due before they have been gone through, and after a crash', async () => {
  const server = await startCleanServer()
  await server.advanceTo(at('02T10:00'))
  const { id } = await saveCalendar(server, { dates: ['2040-01-03'] })
  const except = { calendarIds: [id] }
  const [blocked, freed] = await createJobs(server, [
    { schedule: cron('0 9 * * WED'), except },
    { schedule: cron('0 9 * * TUE'), except },
  ])
  // A save whose node dies before it tells anyone.
  const saveQuietly = `UPDATE "Calendar" SET revision = revision + 1, "updatedAt" = cronfire_now(),
    blocks = replace(blocks::text, '01-03', '01-04')::json`
  await server.sql(saveQuietly)
  await server.advanceTo(at('04T10:00'))
  await letSchedulerLook(server)
  expect([await server.fires(blocked.id), await server.fires(freed.id)]).toEqual([[], []])
  await server.sql('UPDATE "Calendar" SET "changedSince" = "updatedAt"')
  await server.restart()
  expect(await expectFires(server, freed, ['SUCCESS'])).toMatchObject([{ scheduledFor: at('03T09:00') }])
  await expectJob(server, blocked, { nextFireAt: at('11T09:00'), runCount: 0 })
})

test('an upgrade of the holiday data has the next fires computed again', async () => {
  const server = await startCleanServer()
  const { id } = await saveCalendar(server, { holidays: ['DE'] })
  const job = await server.createJob({ schedule: cron('0 9 1,2 1 *'), except: { calendarIds: [id] } })
  await server.sql(`UPDATE "Calendar" SET "holidayData" = 'older'`)
  await server.sql(`UPDATE "Lineage" SET "nextFireAt" = $1, "dueAt" = $1`, [at('02T09:00')])
  await server.restart()
  await eventually(async () =>
    expect((await auditOf(server, job))[0]).toMatchObject({ action: 'CALENDAR', principal: null }),
  )
  expect(await server.sql('SELECT "dueAt" FROM "Lineage"')).toEqual([{ dueAt: new Date(job.nextFireAt) }])
})

test("a rule's last occurrence can move past the rule's own end", async () => {
  const server = await startCleanServer()
  const calendarIds = [(await saveCalendar(server, { weekdays: WEEKEND })).id]
  const schedule = { recurrence: { rule: 'DTSTART:20400107T090000Z\nRRULE:FREQ=WEEKLY;COUNT=1' } }
  const job = await server.createJob({ schedule, except: { calendarIds, shift: 'NEXT_DAY' } })
  await server.advanceTo(at('09T09:00'))
  expect(await expectFires(server, job, ['SUCCESS'])).toMatchObject([{ scheduledFor: at('09T09:00') }])
})
