import { userInfo } from 'node:os'
import { basename, resolve } from 'node:path'
import { DEFAULT_RUNNER } from '../agents.ts'
import type { Context } from '../context.ts'
import { type Imported, importEntries } from '../crontab/import-entries.ts'
import { type Entry, parseCrontab, type Rejection } from '../crontab/parse.ts'
import { differences, programName, uniqueNames } from '../crontab/to-jobs.ts'
import { CliError, EXIT } from '../errors.ts'
import { suggestion } from '../output/jobs.ts'
import { table } from '../output/table.ts'
import { bold, count, dim, green, type Line, red, type Span, shellWord, yellow } from '../output/text.ts'
import { localZone } from '../output/time.ts'
import { inputName, readInput } from '../read-input.ts'

interface Options {
  system?: boolean
  user?: string
  agent?: string
  label?: string
  dryRun?: boolean
}

type Row = Entry & Pick<Imported, 'name'> & Partial<Imported>

export async function importCrontab(context: Context, file: string, options: Options) {
  const { terminal } = context
  const system = options.system === true || /^\/etc\/(crontab$|cron\.d\/)/.test(resolve(file))
  const crontab = parseCrontab(await readInput(context.io, file), { system })
  if (crontab.entries.length + crontab.rejected.length === 0 && !options.dryRun) {
    throw new CliError(`There is no job in ${inputName(file)}.`)
  }
  const { own, foreign } = splitByUser(crontab.entries, options)
  const machineZone = localZone()
  const notes = differences(own, machineZone)

  if (options.dryRun) {
    const uniqueName = uniqueNames([])
    const rows = own.map((entry) => ({ ...entry, name: uniqueName(programName(entry.command)) }))
    const rejected = [...crontab.rejected, ...foreign]
    terminal.report({ system, ...crontab, otherUsers: foreign, differences: notes }, () => [
      ...describe(rows, rejected, notes, terminal.width),
      `Dry run: ${count(rows.length, 'line')} can be imported, and ${rejected.length} cannot.`,
    ])
    return rejected.length > 0 ? EXIT.failed : EXIT.ok
  }

  const label = options.label ?? defaultLabel(file, options.user)
  const agent = options.agent ?? DEFAULT_RUNNER
  const { imported, refused, strays, anyPaused } = await importEntries(context, own, { agent, label, machineZone })
  const rejected = byLine([...crontab.rejected, ...foreign, ...refused])
  const added = imported.filter(({ outcome }) => outcome === 'imported').length
  // Unlike a dry run's, this report may end in a log, so it names the variables without their values.
  const entries = byLine(imported).map(({ env, ...entry }) => ({ ...entry, envNames: Object.keys(env) }))
  terminal.report({ system, label, entries, rejected, strays, differences: notes }, () => [
    ...describe(imported, rejected, added > 0 ? notes : [], terminal.width),
    `Imported ${count(added, 'job')}; ${imported.length - added} there already, ${rejected.length} not imported.`,
    ...(strays.length > 0 ? [yellow(`Labelled ${label}, but not in this crontab: ${strays.join(', ')}.`)] : []),
    ...(anyPaused ? howToStart(agent, label, options.user ?? own[0]?.user) : []),
  ])
  return rejected.length > 0 ? EXIT.failed : EXIT.ok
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

function defaultLabel(file: string, user: string | undefined): string {
  const source = file === '-' ? [] : [basename(file).replace(/\.(crontab|cron|txt)$/, '')]
  const parts = [...source, ...(user ? [user] : [])].filter((part) => part !== 'crontab')
  return ['crontab', ...parts.map((part) => part.replace(/[^\p{L}\p{N}_.-]+/gu, '-').slice(0, 40))].join(':')
}

const byLine = <Item extends { line: number }>(items: Item[]) => items.toSorted((a, b) => a.line - b.line)

function describe(rows: Row[], rejected: Rejection[], notes: string[], width: number): Line[] {
  const lines = table(
    byLine(rows),
    [
      { title: 'LINE', cell: (row) => String(row.line) },
      { title: 'OUTCOME', cell: ({ outcome = 'ok' }) => (outcome === 'already imported' ? dim : green)(outcome) },
      { title: 'JOB', cell: (row) => row.name, whenNarrow: 'cut' },
      {
        title: 'SCHEDULE',
        cell: (row) => row.expression + (row.timezone ? ` (${row.timezone})` : ''),
        whenNarrow: 'cut',
      },
      { title: 'COMMAND', cell: (row) => row.command, whenNarrow: 'cut' },
    ],
    width,
  )
  const remark = (line: number, text: Span[], hint?: string) => ({ line, text, hint })
  const remarks = [
    ...rows
      .filter(({ stdin }) => stdin)
      .map(({ line }) => remark(line, [dim('what follows the % is its input, as in cron')])),
    ...rows.flatMap(({ line, differsIn }) =>
      differsIn?.length ? remark(line, [yellow(`its job differs in ${differsIn.join(', ')}, and stays so`)]) : [],
    ),
    ...rejected.map(({ line, cause, hint }) => remark(line, [red('not imported: '), cause], hint)),
  ]
  const sections: Line[][] = [
    rows.length > 0 ? lines : [],
    byLine(remarks).flatMap(({ line, text, hint }) => [
      [`line ${line}: `, ...text],
      ...(hint ? [dim(`  ${hint}`)] : []),
    ]),
    notes.length > 0 ? [bold('Different from cron:'), ...notes.map((note) => `- ${note}`)] : [],
  ]
  return sections.flatMap((section) => (section.length > 0 ? [...section, ''] : []))
}

function howToStart(agent: string, label: string, user?: string | null): Line[] {
  const token = agent === DEFAULT_RUNNER ? '' : ` with the token of ${agent}`
  return [
    'The jobs are paused, so that nothing runs twice. Take their lines out of the',
    `crontab, have "cronfire runner" running as ${user ?? "the crontab's owner"}${token}, then start them:`,
    '',
    ['  ', suggestion('resume', '--label', label)],
  ]
}
