import { appendFileSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { audit } from './audit/audit.ts'
import { collectEvidence } from './audit/collect.ts'
import type { Fault } from './faults/fault.ts'
import { inflict, type Pace } from './faults/schedule.ts'
import { startLoad } from './load/load.ts'
import type { Random } from './random.ts'
import { reportOn } from './report.ts'
import type { Site } from './rig/site.ts'

const PROGRESS_EVERY_MS = 15_000

interface Plan {
  site: Site
  faults: Fault[]
  pace: Pace
  random: Random
  /** Runs beside the faults. */
  sabotage?: () => Promise<unknown>
}

/** Puts one site under load and through its faults, reports on it, and returns the number of violations. */
export async function runTrial({ site, faults, pace, random, sabotage }: Plan) {
  await site.ready()
  const load = await startLoad(site, random.fork('load'))
  const landed: string[] = []
  const say = (text: string) => console.log(`${process.uptime().toFixed().padStart(4)} s  ${site.name}: ${text}`)
  const progress = () => say(`${landed.length} of ${faults.length} faults, ${load.transitions.length} transitions`)
  const timer = setInterval(progress, PROGRESS_EVERY_MS).unref()

  const struck = inflict(faults, pace, random.fork('faults'), ({ name }, part, from, hit) => {
    const entry = { name, part, from, to: new Date(), hit, databaseTime: new Date(site.now()) }
    appendFileSync(join(site.directory, 'faults.jsonl'), `${JSON.stringify(entry)}\n`)
    if (hit) landed.push(name)
  })
  await Promise.all([struck, sabotage?.()])
  clearInterval(timer)
  say(`all ${landed.length} faults are over; waiting for open work to end`)

  const witnessed = await load.finish()
  await site.awaitErasure()
  await site.stopNodes('SIGTERM')
  const evidence = await collectEvidence(site, witnessed)
  const violations = audit(evidence)
  const count = Object.values(violations).flat().length
  if (count > 0) {
    await writeFile(join(site.directory, 'violations.json'), JSON.stringify(violations, null, 2))
    await writeFile(join(site.directory, 'evidence.json'), JSON.stringify(evidence))
  }
  await site.close({ keepDatabase: count > 0 })
  console.log(reportOn({ site: site.name, landed, evidence, violations }))
  return count
}
