import type { Context } from '../context.ts'
import { CliError } from '../errors.ts'
import { readPeriod } from '../flags/except.ts'
import { CalendarDetailDocument, type Weekday } from '../generated/graphql.ts'
import { UnknownCalendar } from '../jobs-file/except.ts'
import { fields, table } from '../output/table.ts'
import { bold, dim } from '../output/text.ts'
import { localTime, localZone, when } from '../output/time.ts'
import { collect } from '../paging.ts'
import { readInput } from '../read-input.ts'

interface SaveOptions {
  weekdays?: Weekday[]
  holidays?: string[]
  dates?: string[]
  period?: string[]
  tz?: string
  ics?: string
  empty?: boolean
}

async function findCalendar({ client }: Context, name: string) {
  const calendar = await client.calendarByName({ name })
  if (!calendar) throw new UnknownCalendar(name)
  return calendar
}

export async function list({ client, terminal }: Context) {
  const calendars = await collect(terminal, (range) => client.calendars(range))
  terminal.report(calendars, () =>
    calendars.length === 0
      ? ['No calendars yet. "cronfire calendar save --help" says how to make one.']
      : table(
          calendars,
          [
            { title: 'NAME', cell: ({ name }) => name, whenNarrow: 'cut' },
            { title: 'BLOCKS', cell: ({ description }) => description.replace(/^Blocks /, ''), whenNarrow: 'cut' },
            { title: 'CHANGED', cell: ({ updatedAt }) => when(updatedAt), whenNarrow: 'drop' },
          ],
          terminal.width,
        ),
  )
}

export async function show(context: Context, name: string) {
  const calendar = await findCalendar(context, name)
  const detail = await context.client.request(CalendarDetailDocument, { id: calendar.id })
  const [comingDays, jobCount] = [detail.calendar?.comingDays ?? [], detail.cronJobs.totalCount]
  context.terminal.report({ ...calendar, comingDays, jobCount }, () =>
    fields([
      ['Name', calendar.name],
      ['Blocks', calendar.description.replace(/^Blocks /, '')],
      ['Jobs', String(jobCount)],
      ['Periods', ...calendar.periods.map(({ from, until }) => `${localTime(from)} until ${localTime(until)}`)],
      ['Coming', ...comingDays.map(({ date, reason }) => `${date}  ${reason}`)],
    ]),
  )
}

export async function save({ client, io, terminal }: Context, name: string, options: SaveOptions) {
  const { weekdays, holidays, dates, period, tz, empty = false } = options
  if (empty === [weekdays, holidays, dates, period, options.ics].some(Boolean)) {
    throw new CliError(
      'Say what it blocks with --weekdays, --holidays, --dates, --period or --ics, or else give --empty.',
    )
  }
  const periods = period?.map((text) => readPeriod(text, tz ?? localZone()))
  const ics = options.ics && (await readInput(io, options.ics))
  // A download that failed must not free every day.
  if (ics !== undefined && !ics.trim()) throw new CliError('The .ics file is empty.')
  const { calendar } = await client.saveCalendar({ name, weekdays, holidays, dates, periods, ics })
  terminal.report(calendar, () => [['Saved ', bold(calendar?.name ?? name), `. ${calendar?.description}.`]])
}

export async function remove(context: Context, name: string) {
  const calendar = await findCalendar(context, name)
  await context.client.deleteCalendar({ id: calendar.id })
  context.terminal.report(calendar, () => [['Deleted ', bold(calendar.name)]])
}

export async function regions({ client, terminal }: Context, search = '') {
  const all = await client.holidayRegions()
  const found = all.filter(({ code, name }) => `${code} ${name}`.toLowerCase().includes(search.trim().toLowerCase()))
  terminal.report(found, () => [
    ...table(
      found,
      [
        { title: 'CODE', cell: ({ code }) => code },
        { title: 'NAME', cell: ({ name }) => name },
      ],
      terminal.width,
    ),
    dim('Holiday data: date-holidays, CC BY-SA 4.0'),
  ])
}
