import { clockIn } from '../../src/domain/schedule/index.ts'
import { cronfire } from '../rig/contenders.ts'
import { HERD, herdTrial, withinAQuarter } from '../rig/herd.ts'
import type { Cron } from '../rig/jobs.ts'
import { range } from '../rig/numbers.ts'

const allZones = Intl.supportedValuesOf('timeZone')
const zones = range(50).map((index) => String(allZones[Math.floor((index * allZones.length) / 50)]))

/** Due at `dueAt` by its zone's clock. The bits of `index` add other days, so that no two are alike. */
export function schedule(dueAt: number, index: number): Cron {
  const timezone = String(zones[index % zones.length])
  // By the server's zone rules, as Node's own may be older.
  const [, , today, hour, minute, second] = clockIn(timezone, dueAt).toISOString().split(/\D+/).map(Number)
  const otherDays = range(28)
    .map((day) => day + 1)
    .filter((day) => day !== today)
    .filter((_, bit) => (index >> bit) & 1)
  return {
    expression: `${second} ${minute} ${hour} ${[today, ...otherDays]} * *`,
    timezone,
  }
}

export default withinAQuarter(
  'the herd, with no two expressions alike, across 50 zones',
  herdTrial({ ...cronfire, createMs: 0.6 }, { jobs: HERD, variant: 'all different', schedule }),
)
