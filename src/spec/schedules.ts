import { z } from 'zod'
import { field } from './field.ts'
import { kindsOf } from './kind.ts'
import { instant, integer, MAX_INT, verbatim } from './values.ts'

const EXPRESSION = 'Five fields, or six with seconds first, or a macro such as `@daily`.'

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
        mcp: 'Five fields, six with seconds first, or a macro such as @daily',
      }),
      timezone: field('text', verbatim(100).trim(), {
        label: 'Time zone',
        default: 'UTC',
        api: { input: "An IANA name, such as `Europe/Berlin`. Left out, it is UTC, or in an update the job's own." },
        file: { description: 'The IANA zone of a cron expression.' },
        mcp: "An IANA zone. A new job's default is UTC, so give the user's own.",
      }),
      startAt,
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
