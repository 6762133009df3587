import { readdirSync } from 'node:fs'
import { Argument, Command, InvalidArgumentError } from 'commander'

export const systems = [
  'cronfire',
  'pg-boss',
  'bullmq-redis',
  'bullmq-postgres',
  'graphile-worker',
  'posts',
  'yoga',
  'sockets',
  'cron-parser',
] as const
export type System = (typeof systems)[number]

const workloads = readdirSync(new URL('../workloads', import.meta.url))
  .map((file) => file.replace(/\.ts$/, ''))
  .sort()

function parseRuns(text: string) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number, 1 or more.')
  return Number(text)
}

function parseSystem(name: string) {
  const system = systems.find((known) => known === name.trim())
  if (!system) throw new InvalidArgumentError(`"${name}" is not one of ${systems.join(', ')}.`)
  return system
}

const command = new Command('npm run bench --')
  .addArgument(new Argument('[workload...]', 'what to run; all by default').choices(workloads))
  .option('--runs <n>', 'runs of every row (by default 3, and 1 of the slowest)', parseRuns)
  .option('--only <systems>', `comma-separated: ${systems.join(', ')}`, (list) => list.split(',').map(parseSystem))
  .option('--tiny', 'check that everything works, at sizes whose times mean nothing')
  .option('--profile', "write cronfire's CPU profiles to bench/profiles")
  .parse()

const flags = command.opts<{ runs?: number; only?: System[]; tiny?: true; profile?: true }>()

export const options = {
  workloads: command.args.length > 0 ? command.args : workloads,
  runs: (once = false) => flags.runs ?? (flags.tiny || once ? 1 : 3),
  only: flags.only ?? systems,
  tiny: flags.tiny ?? false,
  profile: flags.profile ?? false,
}

export const size = <T>(full: T, tiny: T) => (options.tiny ? tiny : full)

const [major = 0, minor = 0] = process.versions.node.split('.').map(Number)
export const unsupported: System[] = major > 22 || (major === 22 && minor >= 18) ? [] : ['pg-boss', 'graphile-worker']
export const included = ({ system }: { system: System }) =>
  options.only.includes(system) && !unsupported.includes(system)
