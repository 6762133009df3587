import { expect, onTestFinished, test } from 'vitest'
import { clockTime } from '../../src/dashboard/ui/format.ts'
import { adoptZoneRules, clockAt, dayStart, instantsOf, localZone } from '../../src/dashboard/ui/zone.ts'
import { zoneRules } from '../../src/dashboard/zone-rules.ts'
import { clockIn } from '../../src/domain/schedule/index.ts'

const rules = zoneRules()

/** The pinned rules of another zone stand in for newer rules of this one. */
function adopt(zone) {
  adoptZoneRules([{ ...rules.find(({ names }) => names.includes(zone)), names: [localZone] }])
  onTestFinished(() => adoptZoneRules([]))
}

test.each(['America/Vancouver', 'Europe/Berlin', 'Australia/Lord_Howe', 'America/St_Johns'])(
  'the page’s clock is the server’s in %s, whatever the platform’s rules',
  (zone) => {
    adopt(zone)
    for (let time = Date.UTC(2026, 0); time < Date.UTC(2029, 0); time += 101 * 3_600_000) {
      const clock = clockIn(zone, time).toISOString().slice(0, 19)
      expect(clockAt(time)).toBe(clock)
      expect(instantsOf(clock)).toContain(time)
      expect(clockTime(new Date(time).toISOString()).replace(/\D/g, ':')).toBe(clock.slice(11, 16))
    }
  },
)

test('a skipped time has no instant, a repeated one has two, and a day without midnight still begins', () => {
  adopt('America/Santiago')
  expect(instantsOf('2025-09-07T00:30')).toEqual([])
  expect(instantsOf('2025-04-05T23:30')).toEqual([Date.parse('2025-04-06T02:30Z'), Date.parse('2025-04-06T03:30Z')])
  expect(dayStart(Date.parse('2025-09-07'))).toBe(Date.parse('2025-09-07T04:00Z'))
})
