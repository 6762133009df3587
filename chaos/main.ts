import { randomInt } from 'node:crypto'
import { chmod, mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Command, InvalidArgumentError, Option } from 'commander'
import { embeddedFaults } from './faults/embedded.ts'
import { postgresFaults } from './faults/postgres.ts'
import { breakable, sabotage } from './faults/sabotage.ts'
import { drawFaults } from './faults/schedule.ts'
import { Random } from './random.ts'
import { EmbeddedSite, PostgresSite } from './rig/site.ts'
import { runTrial } from './trial.ts'

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.')
  return Number(text)
}

const options = new Command('npm run chaos --')
  .description('Inflict faults on real servers under load, then audit what they promised')
  .option('--faults <count>', 'how many faults; 30 or more cover every kind', wholeNumber, 1000)
  .option('--seed <seed>', 'repeats a schedule of faults', String(randomInt(1_000_000)))
  .addOption(new Option('--break <guarantees...>', 'break them on purpose, to see the audit fail').choices(breakable))
  .addOption(
    new Option('--only <database>', 'leave out the other database')
      .choices(['postgres', 'embedded'])
      .conflicts('break'),
  )
  .option('--keep', 'keep the logs even if there is no violation')
  .parse()
  .opts<{ faults: number; seed: string; break?: string[]; only?: string; keep?: boolean }>()

async function onPostgres(root: string, count: number, random: Random): Promise<number> {
  const site = await PostgresSite.start(root)
  if (!site.disk) console.log('LEFT OUT: a full disk under PostgreSQL, as no tmpfs could be mounted (that takes root).')
  return runTrial({
    site,
    faults: drawFaults(postgresFaults(site), count, random.fork('draw')),
    pace: { gapMs: 400, stormLength: 25, calmMs: 2500, restMs: 100 },
    random,
    sabotage: () => Promise.all((options.break ?? []).map((guarantee) => sabotage(site, guarantee))),
  })
}

async function onEmbedded(root: string, count: number, random: Random): Promise<number> {
  const site = await EmbeddedSite.start(root)
  const kinds = await embeddedFaults(site)
  if (!site.disk) {
    const instead = kinds.some(({ name }) => name === 'file-size limit') && 'A file-size limit stands in.'
    console.log(`LEFT OUT: a full disk under the embedded database. ${instead || 'prlimit is missing too.'}`)
  }
  return runTrial({
    site,
    faults: drawFaults(kinds, count, random.fork('draw')),
    pace: { gapMs: 1500, stormLength: 15, calmMs: 2500, restMs: 1000 },
    random,
  })
}

async function run(root: string): Promise<boolean> {
  const { faults, seed } = options
  const only = options.break ? 'postgres' : options.only
  // Its one node makes each fault an outage, so the embedded site gets an eighth; in a short run, a third.
  const embeddedShare = Math.floor(Math.max(faults / 8, Math.min(faults, 30) / 3))
  const embeddedCount = only ? Number(only === 'embedded') * faults : embeddedShare
  const random = new Random(seed)
  const [one, other] = await Promise.all([
    only === 'embedded' ? 0 : onPostgres(root, faults - embeddedCount, random.fork('postgres')),
    only === 'postgres' ? 0 : onEmbedded(root, embeddedCount, random.fork('embedded')),
  ])
  console.log(`${faults} faults, ${one + other} violations, seed ${seed}, ${process.uptime().toFixed()} s`)
  return one + other === 0
}

// Nodes, PostgreSQL and mounts each clean up on 'exit', which a signal alone would skip.
process.setMaxListeners(30)
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1))

const root = await mkdtemp(join(tmpdir(), 'cronfire-chaos-'))
// Under root, PostgreSQL runs as a user of its own.
await chmod(root, 0o711)
console.log(`${options.faults} faults with seed ${options.seed}, in ${root}`)
const passed = await run(root).catch((error: unknown) => console.error(error))
if (passed && !options.keep) await rm(root, { recursive: true })
else console.log(`The logs and the evidence are kept in ${root}`)
process.exit(passed ? 0 : 1)
