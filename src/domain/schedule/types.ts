import type { GivenSchedule } from '../../spec/schedules.ts'

export type CronSchedule = GivenSchedule<'cron'>
/** Once it is stored, an interval always has a start. One that nobody gave sets the phase, and is no bound. */
export type IntervalSchedule = GivenSchedule<'interval'> & { startAt: number; isStartDefault?: true }
export type OnceSchedule = GivenSchedule<'once'>

/** When a job fires. */
export type Schedule = Exclude<GivenSchedule, { kind: 'interval' }> | IntervalSchedule

/** A fault in what the user typed, with a message fit to show them. */
export class CronError extends Error {
  readonly field: 'expression' | 'timezone'

  constructor(field: 'expression' | 'timezone', message: string) {
    super(message)
    this.field = field
  }
}

/** Quotes the user's text for a message: short, and with control characters escaped. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text)
}
