// Names that IANA has dropped. Intl still knows them, and stored jobs may have them.
import type { Rules } from './tzdata.ts'

const HOUR = 3600

export const RETIRED_LINKS = ['America/Los_Angeles|US/Pacific-New', 'America/Regina|Canada/East-Saskatchewan']

const SYSTEM_V = /^SYSTEMV\/(AST4(ADT)?|EST5(EDT)?|CST6(CDT)?|MST7(MDT)?|PST8(PDT)?|YST9(YDT)?|HST10)$/

/** Their summer time lasts from April's last Sunday to October's, and changes at 02:00. */
export function systemVRules(upperName: string): Rules | undefined {
  const [, name] = SYSTEM_V.exec(upperName) ?? []
  if (!name) return undefined
  const offset = -Number.parseInt(name.slice(3), 10) * HOUR
  const changes = [{ start: Number.NEGATIVE_INFINITY, offset }]
  for (let year = 1976; name.endsWith('DT') && year < 2500; year++) {
    changes.push(
      { start: lastSunday(year, 4) + 2 * HOUR - offset, offset: offset + HOUR },
      { start: lastSunday(year, 10) + HOUR - offset, offset },
    )
  }
  return { name: `SystemV/${name}`, changes }
}

function lastSunday(year: number, month: number): number {
  const weekdayOfLastDay = new Date(Date.UTC(year, month, 0)).getUTCDay()
  return Date.UTC(year, month, -weekdayOfLastDay) / 1000
}
