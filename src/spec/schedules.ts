import { z } from 'zod'
import { choice, field } from './field.ts'
import { kindsOf } from './kind.ts'
import { instant, integer, MAX_INT, prose, verbatim } from './values.ts'

const EXPRESSION =
  'Five fields, six with seconds first, a macro such as `@daily`, or an expression of Quartz or EventBridge.'
const RULE = 'RFC 5545: a bare `FREQ=…` rule, or DTSTART, RRULE, RDATE and EXDATE lines.'

const DIALECTS = {
  name: 'CronDialect',
  description: 'Whose rules a cron expression is read by.',
  values: {
    STANDARD: 'Five fields, or six with seconds first. Sunday is 0 or 7.',
    QUARTZ: 'Seconds first, and an optional year last. Sunday is 1.',
    EVENTBRIDGE: 'Minutes first, and the year last. Sunday is 1.',
  },
}

const timezone = field('text', verbatim(100).trim(), {
  label: 'Time zone',
  default: 'UTC',
  api: {
    input:
      'An IANA name, such as `Europe/Berlin`. Left out, it is the zone that the expression or rule names, or else UTC, ' +
      "or in an update the job's own.",
  },
  file: { description: 'The IANA zone of a cron expression or a rule.' },
  mcp: "An IANA zone. A new job's default is UTC, so give the user's own.",
})

const startAt = field('instant', instant, {
  label: 'Starts',
  default: null,
  description: 'No occurrence is before this.',
})
const endAt = field('instant', instant, { label: 'Ends', default: null, description: 'No occurrence is after this.' })

/** The kinds of schedule. In a jobs file, a kind is known by its first field. */
export const schedules = {
  cron: {
    api: { input: 'A cron expression in a time zone.', output: "Days and clock changes follow Vixie cron's rules." },
    schema: z.object({
      expression: field('text', verbatim(1000), {
        label: 'Expression',
        code: true,
        api: { input: EXPRESSION, output: `${EXPRESSION} As typed.` },
        file: { name: 'cron', description: 'A cron expression, such as "30 2 * * *" or "@daily".' },
        mcp:
          'Five fields, six with seconds first, or a macro such as @daily. ' +
          'L is the last day, LW the last weekday and MON#2 the second Monday. ' +
          'Quartz and EventBridge expressions work as they are',
      }),
      timezone,
      dialect: choice(DIALECTS, {
        label: 'Dialect',
        default: null,
        nullReadsAs: 'STANDARD',
        api: { input: 'Left out, it is recognised from the expression, and an ambiguous one is refused.' },
        file: { description: 'Only for a cron expression that could be read in two ways.' },
        mcp: 'Leave it out, unless the expression is refused as ambiguous',
      }),
      startAt,
      endAt,
    }),
  },
  recurrence: {
    api: {
      input: 'A recurrence rule in a time zone.',
      output:
        'Keeps its local time. A skipped time takes the offset from before the gap, and a repeated one its first pass.',
    },
    schema: z.object({
      rule: field('prose', prose(20_000), {
        label: 'Rule',
        code: true,
        api: { input: RULE, output: `${RULE} As typed.` },
        file: { description: 'An RFC 5545 rule, such as "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU;BYHOUR=9".' },
        mcp:
          'An RFC 5545 RRULE. Give BYHOUR and BYMINUTE, or it fires at the time of day of its start. Every other ' +
          'Tuesday: FREQ=WEEKLY;INTERVAL=2;BYDAY=TU;BYHOUR=9;BYMINUTE=0. The last weekday of each third month: ' +
          'FREQ=MONTHLY;INTERVAL=3;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;BYHOUR=17;BYMINUTE=0',
      }),
      timezone,
      startAt: field('instant', instant, {
        label: 'Starts',
        default: null,
        api: {
          input:
            'No occurrence is before this. A rule without DTSTART starts here: by default now, which updates keep.',
          output: 'No occurrence is before this. A rule without DTSTART starts here.',
        },
        mcp: 'INTERVAL counts from the day, week or month of this time, so give the first occurrence. By default, now',
      }),
      endAt,
    }),
  },
  interval: {
    api: {
      input: 'A fixed interval.',
      output: 'Occurs at `startAt` and every `everySeconds` after it, without drift.',
    },
    schema: z.object({
      everySeconds: field('integer', integer(1, MAX_INT), {
        label: 'Every',
        unit: 'seconds',
        file: { name: 'every', description: 'An interval, such as 30m or 2h.' },
      }),
      startAt: field('instant', instant, {
        label: 'Starts',
        default: null,
        api: {
          input: 'The first occurrence: by default one interval from now. An update with the same interval keeps it.',
          output: 'The first occurrence.',
        },
      }),
      endAt,
    }),
  },
  once: {
    api: { input: 'One instant.', output: 'One occurrence.' },
    schema: z.object({
      runAt: field('instant', instant, {
        label: 'Run at',
        api: { input: 'For a new job it may be up to a minute past, which fires at once.' },
        file: { name: 'at', description: 'The time of a single run.' },
      }),
    }),
  },
}

export type ScheduleKind = keyof typeof schedules

/** A schedule as it was given. Times are epoch milliseconds, and `startAt` and `endAt` are inclusive. */
export type GivenSchedule<Kind extends ScheduleKind = ScheduleKind> = {
  [K in Kind]: { kind: K } & z.output<(typeof schedules)[K]['schema']>
}[Kind]

export const scheduleKinds = kindsOf('Schedule', schedules)
