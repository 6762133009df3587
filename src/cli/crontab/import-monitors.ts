import { hostname } from 'node:os'
import type { Context } from '../context.ts'
import { checkJobs, createJobs } from '../create-jobs.ts'
import { EXIT } from '../errors.ts'
import { jobDefinitions, LIVE } from '../find.ts'
import type { CronJobInput } from '../generated/graphql.ts'
import { describeUserError } from '../output/failure.ts'
import { count, yellow } from '../output/text.ts'
import { runnerLabel, sourceLabel } from './labels.ts'
import { type Crontab, parseCrontab, type Rejection } from './parse.ts'
import { byLine, describeLines } from './report.ts'
import { programName, uniqueNames, withKeys } from './to-jobs.ts'
import { isWrapped, wrapLine } from './wrap-lines.ts'

export interface MonitorOptions {
  system: boolean
  zone: string
  user?: string
  label?: string
  grace?: number
  dryRun?: boolean
}

/** Longer than any real one. */
const SOME_URL = 'x'.repeat(150)

/** With whole paths, since cron's PATH is short. */
const wrapperFor = (url: string) => [process.execPath, process.argv[1] ?? '', 'wrap', url, '--']

const liveMonitors = (context: Context) => jobDefinitions(context, { status: LIVE, targetKind: 'PING' })

/** The lines that can get a monitor, and why the others cannot. */
function sortOut({ entries, rejected }: Crontab, lines: string[], { user }: MonitorOptions, label: string) {
  const wanted = entries.filter((entry) => !isWrapped(entry) && (!user || !entry.user || entry.user === user))
  const tooLong = wanted.filter((entry) => !wrapLine(lines[entry.line - 1] ?? '', entry, wrapperFor(SOME_URL)))
  const cause = 'with the wrapper it would be too long for cron'
  return {
    fit: withKeys(
      wanted.filter((entry) => !tooLong.includes(entry)),
      `monitor ${label}`,
    ),
    unfit: [...rejected, ...tooLong.map(({ line }) => ({ line, cause, hint: 'Move the command into a script.' }))],
  }
}

/** Makes a monitor for each line, and gives the crontab in which those lines report to them. */
export async function importMonitors(context: Context, file: string, text: string, options: MonitorOptions) {
  const { system, zone, grace, dryRun } = options
  // The same line on another machine is other work.
  const label = options.label ?? runnerLabel(sourceLabel(file, options.user), hostname())
  const lines = text.replace(/(\r\n?|\n)$/, '').split(/\r\n?|\n/)
  const crontab = parseCrontab(text, { system, isMonitored: true })
  const { fit, unfit } = sortOut(crontab, lines, options, label)

  const before = dryRun ? [] : await liveMonitors(context)
  const known = new Set(before.map(({ dedupeKey }) => dedupeKey))
  const uniqueName = uniqueNames(before.map(({ name }) => name))
  const fresh = fit.filter(({ key }) => !known.has(key))
  const jobs = fresh.map(
    ({ key, command, expression, timezone }): CronJobInput => ({
      name: uniqueName(programName(command)),
      dedupeKey: key,
      labels: [label],
      schedule: { cron: { expression, timezone: timezone ?? zone } },
      target: { ping: { graceSeconds: grace } },
    }),
  )
  const errors = dryRun ? [] : await checkJobs(context, jobs)
  const refused = fresh.flatMap(({ line }, index): Rejection[] =>
    errors[index]?.length ? [{ line, cause: errors[index].map(describeUserError).join(' ') }] : [],
  )
  const valid = jobs.filter((_, index) => !errors[index]?.length)
  if (!dryRun) await createJobs(context, valid)

  const monitors = new Map((dryRun ? [] : await liveMonitors(context)).map((job) => [job.dedupeKey, job]))
  const rows = fit.flatMap(({ key, ...entry }, index) => {
    if (dryRun) return [{ ...entry, name: jobs[index]?.name ?? '' }]
    const job = monitors.get(key)
    if (job?.target.__typename !== 'PingTarget' || !job.target.pingUrl) return []
    const raw = lines[entry.line - 1] ?? ''
    lines[entry.line - 1] = wrapLine(raw, entry, wrapperFor(job.target.pingUrl)) ?? raw
    return [
      {
        ...entry,
        id: job.id,
        name: job.name,
        outcome: known.has(key) ? ('already imported' as const) : ('imported' as const),
      },
    ]
  })

  const rejected = byLine([...unfit, ...refused])
  const remarks = crontab.remarks.filter(({ line }) => rows.some((row) => row.line === line))
  const wrapped = crontab.entries.filter(isWrapped).length
  return {
    crontab: `${lines.join('\n')}\n`,
    report: { system, label, entries: rows.map(({ env: _, ...row }) => row), rejected, remarks },
    lines: [
      ...describeLines({ rows, rejected, remarks, notes: [] }, context.terminal.width),
      dryRun
        ? `Dry run: ${count(rows.length, 'line')} can get a monitor, and ${rejected.length} cannot.`
        : `Made ${count(valid.length, 'monitor')}; ${rows.length - valid.length + wrapped} there already, ${rejected.length} not monitored.`,
      ...(dryRun || rows.length === 0
        ? []
        : [
            `Lines without CRON_TZ are expected by the clock of ${zone}.`,
            yellow('The monitors are active, so install the printed crontab before its next run.'),
            `Its users must be able to run ${wrapperFor('').slice(0, 2).join(' ')}.`,
          ]),
    ],
    exitCode: rejected.length > 0 ? EXIT.failed : EXIT.ok,
  }
}
