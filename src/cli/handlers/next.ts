import { checkCron, clockIn, describeSchedule, nextOccurrences } from '../../domain/schedule/index.ts'
import type { Context } from '../context.ts'
import { CliError } from '../errors.ts'
import { readInstant } from '../instant.ts'
import { type Column, table } from '../output/table.ts'
import { bold, dim } from '../output/text.ts'
import { localZone, relativeTime } from '../output/time.ts'

export function next({ terminal }: Context, words: string[], options: { tz?: string; count: number; from?: string }) {
  const expression = words.join(' ')
  const here = localZone()
  const timezone = options.tz?.trim() ?? here
  const fault = checkCron(expression, timezone)
  if (fault) {
    const mayBeExpanded = words.length > 1 && fault.field === 'expression'
    throw new CliError(
      fault.message,
      ...(mayBeExpanded ? ['Quote the expression: the shell turns * into file names.'] : []),
    )
  }
  const schedule = { kind: 'cron', expression, timezone, startAt: null, endAt: null } as const
  const from = options.from ? Date.parse(readInstant(options.from, timezone)) : Date.now()
  const occurrences = nextOccurrences(schedule, from, options.count).map((time) => new Date(time))
  const description = describeSchedule(schedule)

  const columns = [...new Set([timezone, here])].filter((zone) => zone && !checkCron(expression, zone)).map(zoneColumn)
  terminal.report({ expression, timezone, description, occurrences }, () => [
    bold(description),
    ...table(occurrences, [...columns, { title: 'FROM NOW', cell: (date) => dim(relativeTime(date)) }], terminal.width),
  ])
}

function zoneColumn(timeZone: string): Column<Date> {
  const weekday = new Intl.DateTimeFormat('en', { timeZone: 'UTC', weekday: 'short' })
  // Swedish writes dates and times in ISO order.
  const clock = new Intl.DateTimeFormat('sv', { timeZone: 'UTC', dateStyle: 'short', timeStyle: 'medium' })
  const cell = (date: Date) => [weekday, clock].map((part) => part.format(clockIn(timeZone, +date))).join(' ')
  return { title: timeZone, cell }
}
