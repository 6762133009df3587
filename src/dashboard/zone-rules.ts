import moment from 'moment-timezone'
import type { ZoneRules } from './ui/zone.ts'

const FROM = Date.UTC(2024, 0)
const UNTIL = Date.UTC(2045, 0)

/** Runs in the build: the server's pinned rules, for the years in which browsers may differ and few enough to bundle. */
export function zoneRules(): ZoneRules {
  const offsetsOf = (name: string) => {
    const { untils = [], offsets = [] } = moment.tz.zone(name) ?? {}
    const spans = offsets.map((west, index) => [Math.max(untils[index - 1] ?? FROM, FROM), -west] as const)
    const current = spans.filter(([from], index) => from < UNTIL && (untils[index] ?? 0) > FROM)
    return JSON.stringify([...current, [UNTIL, null]])
  }
  const groups = new Map<string, string[]>()
  for (const name of moment.tz.names()) {
    const offsets = offsetsOf(name)
    groups.set(offsets, [...(groups.get(offsets) ?? []), name])
  }
  return [...groups].map(([offsets, names]) => ({ names, offsets: JSON.parse(offsets) }))
}
