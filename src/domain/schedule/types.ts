/** When a job fires. Times are epoch milliseconds, and `startAt` and `endAt` are inclusive. */
export type Schedule = CronSchedule | IntervalSchedule | OnceSchedule

export type CronSchedule = {
  kind: 'cron'
  expression: string
  timezone: string
  startAt: number | null
  endAt: number | null
}

export type IntervalSchedule = { kind: 'interval'; everySeconds: number; startAt: number; endAt: number | null }

export type OnceSchedule = { kind: 'once'; runAt: number }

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
