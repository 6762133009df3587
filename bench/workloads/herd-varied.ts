import { cronfire } from '../rig/contenders.ts'
import { HERD, herdTrial, withinAQuarter } from '../rig/herd.ts'
import type { Cron } from '../rig/jobs.ts'
import { range } from '../rig/numbers.ts'

const allZones = Intl.supportedValuesOf('timeZone')
const clocks = range(50).map((index) => {
  const timeZone = allZones[Math.floor((index * allZones.length) / 50)]
  return new Intl.DateTimeFormat('en-GB', { timeZone, dateStyle: 'short', timeStyle: 'medium' })
})

/** Due at `dueAt` by its zone's clock. The bits of `index` add other days, so that no two are alike. */
function schedule(dueAt: number, index: number): Cron {
  const clock = clocks[index % clocks.length] as Intl.DateTimeFormat
  const [today, , , hour, minute, second] = clock.format(dueAt).split(/\D+/).map(Number)
  const otherDays = range(28)
    .map((day) => day + 1)
    .filter((day) => day !== today)
    .filter((_, bit) => (index >> bit) & 1)
  return {
    expression: `${second} ${minute} ${hour} ${[today, ...otherDays]} * *`,
    timezone: clock.resolvedOptions().timeZone,
  }
}

export default withinAQuarter(
  'the herd, with no two expressions alike, across 50 zones',
  herdTrial({ ...cronfire, createMs: 0.6 }, { jobs: HERD, variant: 'all different', schedule }),
)
