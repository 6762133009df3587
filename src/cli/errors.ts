export const EXIT = { ok: 0, failed: 1, serverDown: 2, partial: 3 } as const

/** A failure that the user can mend. `details` are further lines: the candidates, or what to do next. */
export class CliError extends Error {
  readonly details: string[]

  constructor(message: string, ...details: string[]) {
    super(message)
    this.details = details
  }
}
