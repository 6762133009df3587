import { namesItsZone } from '../../client/definition.ts'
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
import type { JobFlags } from '../flags/types.ts'
import { readInstant } from '../instant.ts'
import { type Column, table } from '../output/table.ts'
import { bold, dim } from '../output/text.ts'
import { localZone, relativeTime } from '../output/time.ts'

type Options = Pick<JobFlags, 'tz' | 'dialect'> & { count: number; from?: string }

export function next({ terminal }: Context, words: string[], options: Options) {
  const expression = words.join(' ')
  const here = localZone()
  const from = options.from ? Date.parse(readInstant(options.from, options.tz?.trim() ?? here)) : Date.now()
  const schedule = scheduleOf(words, options, from)
  const { timezone } = schedule
  const occurrences = nextOccurrences(schedule, from, options.count).map((time) => new Date(time))
  const description = describeSchedule(schedule)

  const columns = [...new Set([timezone, here])].filter((zone) => zone && !checkCron('@daily', zone)).map(zoneColumn)
  terminal.report({ expression, timezone, description, occurrences }, () => [
    bold(description),
    ...table(occurrences, [...columns, { title: 'FROM NOW', cell: (date) => dim(relativeTime(date)) }], terminal.width),
  ])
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

function zoneColumn(timeZone: string): Column<Date> {
  const weekday = new Intl.DateTimeFormat('en', { timeZone: 'UTC', weekday: 'short' })
  // Swedish writes dates and times in ISO order.
  const clock = new Intl.DateTimeFormat('sv', { timeZone: 'UTC', dateStyle: 'short', timeStyle: 'medium' })
  const cell = (date: Date) => [weekday, clock].map((part) => part.format(clockIn(timeZone, +date))).join(' ')
  return { title: timeZone, cell }
}
