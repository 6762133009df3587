import { DEFAULT_RUNNER } from '../agents.ts'
import { suggestion } from '../output/jobs.ts'
import { table } from '../output/table.ts'
import { bold, dim, green, type Line, red, type Span, yellow } from '../output/text.ts'
import type { Imported } from './import-entries.ts'
import type { Entry, Rejection, Remark } from './parse.ts'

interface Findings {
  rows: (Entry & Pick<Imported, 'name'> & Partial<Imported>)[]
  rejected: Rejection[]
  remarks: Remark[]
  /** What holds for all lines. */
  notes: string[]
}

export const byLine = <Item extends { line: number }>(items: Item[]) => items.toSorted((a, b) => a.line - b.line)

export function describeLines({ rows, rejected, remarks, notes }: Findings, width: number): Line[] {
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
  const perLine = [
    ...remarks.map(({ line, text }) => remark(line, [yellow(text)])),
    ...rows.flatMap(({ line, name, was }) =>
      was
        ? remark(
            line,
            [`it replaces what the job ${name} was: ${was}`],
            'An active job stays active, so cron must not run this line too.',
          )
        : [],
    ),
    ...rows.flatMap(({ line, jobsFile }) =>
      jobsFile
        ? remark(
            line,
            [yellow(`its job is also in a jobs file (${jobsFile})`)],
            'Change it there too, or the next apply undoes this.',
          )
        : [],
    ),
    ...rows.flatMap(({ line, twins = [] }) =>
      twins.map((twin) =>
        remark(line, [yellow(`the job ${twin} runs the same command`)], 'Cancel it if this line takes its place.'),
      ),
    ),
    ...rows
      .filter(({ stdin }) => stdin)
      .map(({ line }) => remark(line, [dim('what follows the % is its input, as in cron')])),
    ...rows.flatMap(({ line, differsIn }) =>
      differsIn?.length
        ? remark(
            line,
            [yellow(`its job differs in ${differsIn.join(', ')}, and stays so`)],
            '--changed replace makes it as the line says.',
          )
        : [],
    ),
    ...rejected.map(({ line, cause, hint }) => remark(line, [red('not imported: '), cause], hint)),
  ]
  const sections: Line[][] = [
    rows.length > 0 ? lines : [],
    byLine(perLine).flatMap(({ line, text, hint }) => [
      [`line ${line}: `, ...text],
      ...(hint ? [dim(`  ${hint}`)] : []),
    ]),
    notes.length > 0 ? [bold('Different from cron:'), ...notes.map((note) => `- ${note}`)] : [],
  ]
  return sections.flatMap((section) => (section.length > 0 ? [...section, ''] : []))
}

export function howToStart(agent: string, selection: string[], user?: string | null): Line[] {
  const token = agent === DEFAULT_RUNNER ? '' : ` with the token of ${agent}`
  return [
    'The jobs are paused, so that nothing runs twice. Take their lines out of the',
    `crontab, have "cronfire runner" running as ${user ?? "the crontab's owner"}${token}, then start them:`,
    '',
    ['  ', suggestion('resume', ...selection)],
  ]
}
