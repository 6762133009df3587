import type { GivenSchedule } from '../../spec/schedules.ts'

export type CronSchedule = GivenSchedule<'cron'>
/** Once it is stored, an interval always has a start. One that nobody gave sets the phase, and is no bound. */
export type IntervalSchedule = GivenSchedule<'interval'> & { startAt: number; isStartDefault?: true }
export type Dialect = NonNullable<CronSchedule['dialect']>
/** Once it is stored, a rule without DTSTART always has a start. */
export type RecurrenceSchedule = GivenSchedule<'recurrence'> & {
  isStartDefault?: true
  /** The clock reading at which COUNT runs out, stored so that an old rule need not be counted from its start. */
  lastWall?: number
  /** Never stored: the rule also occurs before its start, in the same phase. */
  reachesBack?: true
}
export type OnceSchedule = GivenSchedule<'once'>

/** When a job fires. */
export type Schedule = CronSchedule | RecurrenceSchedule | IntervalSchedule | OnceSchedule

/** A fault in what the user typed, with a message fit to show them. */
export class ScheduleError extends Error {
  readonly field: 'expression' | 'dialect' | 'rule' | 'timezone'

  constructor(field: ScheduleError['field'], message: string) {
    super(message)
    this.field = field
  }
}

/** Quotes the user's text for a message: short, and with control characters escaped. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text)
}
