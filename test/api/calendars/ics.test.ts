import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { eventsOf } from '../../../src/commands/calendar/ics-events.ts'
import { startCleanServer } from '../../support/jobs.ts'
import { cron, preview, saveCalendar } from './support.ts'

const ics = readFileSync(new URL('office.ics', import.meta.url), 'utf8')
const withEvent = (...lines) =>
  ['BEGIN:VCALENDAR', 'BEGIN:VEVENT', 'SUMMARY:It', ...lines, 'END:VEVENT', 'END:VCALENDAR'].join('\n')
const datesOf = (...lines) =>
  eventsOf(withEvent(...lines), 2040).days.map(({ from }) => new Date(from * 86_400_000).toISOString().slice(0, 10))

test('the events of an .ics file are blocked, with their repeats, zones and changes', async () => {
  const server = await startCleanServer()
  const { id } = await saveCalendar(server, { ics })
  const { blockedOccurrences } = await preview(
    server,
    cron('0 9 * * *', 'Europe/Berlin'),
    { calendarIds: [id] },
    '2040-03-01T00:00:00Z',
    31,
  )
  expect(blockedOccurrences.map(({ at, reason }) => `${at.slice(5, 10)} ${reason}`)).toEqual([
    '03-03 Gründungstag, Büro zu',
    '03-05 Stocktaking',
    '03-06 Stocktaking',
    '03-08 Upkeep',
    '03-12 Call',
    '03-13 Drill',
    '03-14 Drill',
    '03-23 Late upkeep',
    '03-29 Upkeep',
  ])
  const read = async (api) => (await api.query(`{ calendar(id: "${id}") { ics } }`)).calendar.ics
  expect([await read(server), await read(await server.principal('VIEWER'))]).toEqual([ics, null])
})

test('a file reads the same however it was saved', () => {
  const variants = [
    `\uFEFF${ics.replaceAll('\n', '\r\n')}`,
    ics.replaceAll('\n', '\r'),
    `\n${ics.replaceAll('\n', '\n\n')}`,
    ics.replace(/\n(?! )/g, ' \t\n'),
    ics.replace(/^(BEGIN|END|STATUS):.*/gm, (line) => line.toLowerCase()),
    ics.replaceAll(';VALUE=DATE', ''),
  ]
  for (const variant of variants) expect(eventsOf(variant, 2041)).toEqual(eventsOf(ics, 2041))
})

test('repeats follow RFC 5545 where a date does not exist, and an exception may come first', () => {
  expect(datesOf('DTSTART:20320229', 'RRULE:FREQ=YEARLY')).toEqual(['2032-02-29', '2036-02-29', '2040-02-29'])
  expect(datesOf('DTSTART:20400831', 'RRULE:FREQ=MONTHLY')).toEqual(['2040-08-31', '2040-10-31', '2040-12-31'])
  expect(datesOf('DTSTART:20400101', 'RRULE:FREQ=DAILY;COUNT=3', 'EXDATE:20400101')).toEqual([
    '2040-01-02',
    '2040-01-03',
  ])
  expect(datesOf('DTSTART:20400101', 'DTEND:20400101')).toEqual(['2040-01-01'])
})

test.each([
  [ics.slice(0, 400), /cut short/],
  [withEvent(), /"It", that cannot be read: it has no DTSTART/],
  [withEvent('DTSTART:20400231'), /DTSTART is no real date/],
  [withEvent('DTSTART;TZID=Nowhere:20400201T090000'), /time zone "Nowhere" is not defined/],
  [withEvent('DTSTART:20400202', 'DTEND:20400201'), /ends before it starts/],
  [withEvent('DTSTART:20400201T090000Z', 'RRULE:FREQ=MINUTELY'), /more than 50,000 events/],
])('a bad file is refused with its cause (%#)', (text, cause) => {
  expect(() => eventsOf(text, 2041)).toThrow(cause)
})

test('a changed instance without a summary has that of its series', () => {
  const series = ['UID:a', 'DTSTART:20400101', 'RRULE:FREQ=DAILY;COUNT=2', 'END:VEVENT']
  const moved = ['BEGIN:VEVENT', 'UID:a', 'RECURRENCE-ID:20400102', 'DTSTART:20400105']
  expect(eventsOf(withEvent(...series, ...moved), 2040).days.map(({ name }) => name)).toEqual(['It', 'It'])
})
