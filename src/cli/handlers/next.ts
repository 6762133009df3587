import { namesItsZone } from '../../client/definition.ts'
import { accepted } from '../../client/index.ts'
import {
  checkCron,
  clockIn,
  describeSchedule,
  interpret,
  looksLikeRule,
  nextOccurrences,
  ScheduleError,
  startRule,
} from '../../domain/schedule/index.ts'
import type { Context } from '../context.ts'
import { CliError } from '../errors.ts'
import { exceptFrom } from '../flags/except.ts'
import type { JobFlags } from '../flags/types.ts'
import { readInstant } from '../instant.ts'
import { exceptConverter } from '../jobs-file/except.ts'
import type { ExceptSpec } from '../jobs-file/schema.ts'
import { type Column, table } from '../output/table.ts'
import { bold, dim } from '../output/text.ts'
import { localZone, relativeTime } from '../output/time.ts'

type Options = Pick<JobFlags, 'tz' | 'dialect' | 'except' | 'exceptPeriod' | 'shift'> & { count: number; from?: string }

type Row = { at: Date; note?: string; isBlocked?: boolean }

export async function next(context: Context, words: string[], options: Options) {
  const { terminal } = context
  const expression = words.join(' ')
  const here = localZone()
  const from = options.from ? Date.parse(readInstant(options.from, options.tz?.trim() ?? here)) : Date.now()
  const schedule = scheduleOf(words, options, from)
  const { timezone } = schedule
  const except = exceptFrom(options, timezone)
  const { description, blockedOccurrences, ...preview } = except
    ? await askServer(context, schedule, except, from, options.count)
    : {
        description: describeSchedule(schedule),
        occurrences: nextOccurrences(schedule, from, options.count),
        blockedOccurrences: undefined,
      }
  const occurrences = preview.occurrences.map((time) => new Date(time))
  const rows: Row[] = [
    ...occurrences.map((at) => {
      const moved = blockedOccurrences?.find(({ movedTo }) => movedTo === at.toISOString())
      return {
        at,
        note:
          moved &&
          `moved here from ${clockIn(timezone, Date.parse(moved.at)).toISOString().slice(0, 10)}: ${moved.reason}`,
      }
    }),
    ...(blockedOccurrences ?? [])
      .filter(({ movedTo }) => !movedTo)
      .map(({ at, count, reason }) => ({
        at: new Date(at),
        note: `${count > 1 ? `${count} ` : ''}left out: ${reason}`,
        isBlocked: true,
      })),
  ].sort((a, b) => +a.at - +b.at)

  const columns = [...new Set([timezone, here])].filter((zone) => zone && !checkCron('@daily', zone)).map(zoneColumn)
  const notes: Column<Row>[] = except ? [{ title: 'NOTE', cell: ({ note }) => dim(note ?? '') }] : []
  terminal.report({ expression, timezone, description, occurrences, blockedOccurrences }, () => [
    bold(description ?? ''),
    ...table(
      rows,
      [...columns, { title: 'FROM NOW', cell: ({ at }) => dim(relativeTime(at)) }, ...notes],
      terminal.width,
    ),
  ])
}

/** The calendars are the server's. */
async function askServer(
  { client }: Context,
  given: ReturnType<typeof scheduleOf>,
  except: ExceptSpec,
  from: number,
  count: number,
) {
  const { timezone } = given
  const schedule =
    given.kind === 'cron'
      ? { cron: { expression: given.expression, dialect: given.dialect, timezone } }
      : { recurrence: { rule: given.rule, timezone } }
  return accepted(
    await client.previewSchedule({
      schedule,
      except: await exceptConverter(client)(except),
      from: new Date(from),
      count,
    }),
  )
}

function scheduleOf(words: string[], { tz, dialect }: Options, now: number) {
  const text = words.join(' ')
  const common = { timezone: 'UTC', startAt: null, endAt: null }
  const given = looksLikeRule(text)
    ? ({ kind: 'recurrence', rule: text, ...common } as const)
    : ({ kind: 'cron', expression: text, dialect: dialect ?? null, ...common } as const)
  try {
    const schedule = interpret(given, { timezone: tz?.trim() ?? (namesItsZone(text) ? null : localZone()), now })
    return schedule.kind === 'recurrence' ? startRule(schedule, now) : schedule
  } catch (error) {
    if (!(error instanceof ScheduleError)) throw error
    const mayBeExpanded = words.length > 1 && error.field === 'expression'
    throw new CliError(
      error.message,
      ...(mayBeExpanded ? ['Quote the expression: the shell turns * into file names.'] : []),
    )
  }
}

function zoneColumn(timeZone: string): Column<Row> {
  const weekday = new Intl.DateTimeFormat('en', { timeZone: 'UTC', weekday: 'short' })
  // Swedish writes dates and times in ISO order.
  const clock = new Intl.DateTimeFormat('sv', { timeZone: 'UTC', dateStyle: 'short', timeStyle: 'medium' })
  const cell = ({ at, isBlocked }: Row) => {
    const text = [weekday, clock].map((part) => part.format(clockIn(timeZone, +at))).join(' ')
    return isBlocked ? dim(text) : text
  }
  return { title: timeZone, cell }
}
