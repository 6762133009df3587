import { userInfo } from 'node:os'
import { resolve } from 'node:path'
import { checkCron } from '../../domain/schedule/index.ts'
import { DEFAULT_RUNNER } from '../agents.ts'
import type { Context } from '../context.ts'
import { type Destination, importEntries } from '../crontab/import-entries.ts'
import { importMonitors } from '../crontab/import-monitors.ts'
import { runnerLabel, sourceLabel } from '../crontab/labels.ts'
import { type Entry, parseCrontab, type Rejection } from '../crontab/parse.ts'
import { byLine, describeLines, howToStart } from '../crontab/report.ts'
import { differences, programName, uniqueNames } from '../crontab/to-jobs.ts'
import { lineWithUser } from '../crontab/user-column.ts'
import { CliError, EXIT } from '../errors.ts'
import { count, shellWord, yellow } from '../output/text.ts'
import { localZone } from '../output/time.ts'
import { inputName, readInput } from '../read-input.ts'

interface Options {
  system?: boolean
  user?: string
  agent?: string
  label?: string
  tz?: string
  changed?: Destination['changed']
  dryRun?: boolean
  monitor?: boolean
  grace?: number
}

export async function importCrontab(context: Context, file: string, options: Options) {
  if (options.monitor) return importAsMonitors(context, file, options)
  if (options.grace !== undefined) throw new CliError('--grace goes only with --monitor.')
  const { terminal } = context
  const zoning = readZone(options.tz)
  const text = await readInput(context.io, file)
  const system = options.system ?? hasUserColumn(file, text)
  const crontab = parseCrontab(text, { system })
  if (crontab.entries.length + crontab.rejected.length === 0 && !options.dryRun) {
    throw new CliError(`There is no job in ${inputName(file)}.`)
  }
  const { own, foreign } = splitByUser(crontab.entries, options)
  const notes = differences(own, zoning)
  const ownLines = new Set(own.map(({ line }) => line))
  const remarks = crontab.remarks.filter(({ line }) => ownLines.has(line))

  if (options.dryRun) {
    const uniqueName = uniqueNames([])
    const rows = own.map((entry) => ({ ...entry, name: uniqueName(programName(entry.command)) }))
    const rejected = [...crontab.rejected, ...foreign]
    terminal.report({ system, ...crontab, otherUsers: foreign, differences: notes }, () => [
      ...describeLines({ rows, rejected, remarks, notes }, terminal.width),
      `Dry run: ${count(rows.length, 'line')} can be imported, and ${rejected.length} cannot.`,
    ])
    return rejected.length > 0 ? EXIT.failed : EXIT.ok
  }

  const agent = options.agent ?? DEFAULT_RUNNER
  const source = options.label ?? sourceLabel(file, options.user)
  const label = options.label ?? runnerLabel(source, agent)
  const destination = { agent, source, label, changed: options.changed, ...zoning }
  const { imported, refused, strays, toStart } = await importEntries(context, own, destination)
  const rejected = byLine([...crontab.rejected, ...foreign, ...refused])
  const [added = 0, updated = 0] = ['imported', 'updated'].map(
    (outcome) => imported.filter((entry) => entry.outcome === outcome).length,
  )
  const tally = `${updated > 0 ? `${updated} updated, ` : ''}${imported.length - added - updated} there already`
  // Unlike a dry run's, this report may end in a log, so it names the variables without their values.
  const entries = byLine(imported).map(({ env, ...entry }) => ({ ...entry, envNames: Object.keys(env) }))
  terminal.report({ system, label, entries, rejected, remarks, strays, differences: notes }, () => [
    ...describeLines({ rows: imported, rejected, remarks, notes: added > 0 ? notes : [] }, terminal.width),
    `Imported ${count(added, 'job')}; ${tally}, ${rejected.length} not imported.`,
    ...(strays.length > 0
      ? [yellow(`Imported before and left as they are, but not in this crontab: ${strays.join(', ')}.`)]
      : []),
    ...(toStart.length > 0 ? howToStart(agent, toStart, options.user ?? own[0]?.user) : []),
  ])
  return rejected.length > 0 ? EXIT.failed : EXIT.ok
}

/** Whatever goes wrong, a whole crontab is printed: an empty one, piped into `crontab -`, would delete every line. */
async function importAsMonitors(context: Context, file: string, options: Options) {
  const { terminal, io } = context
  const text = await readInput(io, file)
  let crontab = text
  try {
    if (options.agent || options.changed) throw new CliError('--agent and --changed do not go with --monitor.')
    const system = options.system ?? hasUserColumn(file, text)
    const imported = await importMonitors(context, file, text, { ...options, system, zone: readZone(options.tz).zone })
    crontab = imported.crontab
    if (terminal.wantsJson) terminal.report({ ...imported.report, crontab }, () => [], { wholeUrls: true })
    else terminal.note(...imported.lines)
    return imported.exitCode
  } finally {
    if (!terminal.wantsJson && !io.stdout.isTTY) io.stdout.write(crontab)
    else if (!terminal.wantsJson && crontab !== text) terminal.document(`\n${crontab.replaceAll('\t', ' ')}`)
  }
}

function readZone(given: string | undefined) {
  const fault = given === undefined ? null : checkCron('@daily', given)
  if (fault) throw new CliError(`--tz: ${fault.message}.`)
  return { zone: given?.trim() ?? localZone(), isZoneGiven: given !== undefined }
}

/** Either wrong guess would run the wrong command, so in doubt the caller must say. */
function hasUserColumn(file: string, text: string): boolean {
  if (/^\/etc\/(crontab$|cron\.d\/)/.test(resolve(file))) return true
  const suspect = lineWithUser(text)
  if (!suspect) return false
  throw new CliError(
    `Line ${suspect.line} seems to name a user, "${suspect.user}", before its command. Nothing was imported.`,
    'Add --system if the file has a user column, as those in /etc/cron.d have, or --no-system if it has none.',
  )
}

/** A runner runs everything as one user, so it gets the lines of one user only. */
function splitByUser(entries: Entry[], options: Options): { own: Entry[]; foreign: Rejection[] } {
  const me = userInfo().username
  const user = options.user ?? me
  if (user !== me && (options.agent ?? DEFAULT_RUNNER) === DEFAULT_RUNNER) {
    throw new CliError(
      `The lines of ${user} need a runner of their own, which runs as ${user}.`,
      `Make its agent with "cronfire token create runner-${user} --role agent", then add --agent runner-${user}.`,
    )
  }
  const foreign = entries.flatMap(({ line, user: other }) =>
    other === null || other === user
      ? []
      : {
          line,
          cause: `it runs as ${other}, not as ${user}`,
          hint: `It needs a runner of its own: import --user ${shellWord(other)} --agent NAME`,
        },
  )
  return { own: entries.filter((entry) => (entry.user ?? user) === user), foreign }
}
