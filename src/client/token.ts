import { CronfireError } from './errors.ts'

export type TokenOption = string | (() => string | Promise<string>)

export function headerValue(name: string, given: unknown): string {
  // A value read from a file usually ends in a line break.
  const value = typeof given === 'string' ? given.trim() : ''
  if (/^[ -~]+$/.test(value)) return value
  throw new CronfireError('BAD_OPTIONS', `The ${name} is missing, or is not one line of ASCII text.`)
}

/** A fixed token, or the latest that a function has supplied. Requests at the same time share one call of it. */
export class Token {
  readonly #supply?: () => string | Promise<string>
  #authorization?: Promise<string>

  constructor(option: TokenOption) {
    if (typeof option === 'function') this.#supply = option
    else this.#authorization = Promise.resolve(`Bearer ${headerValue('token', option)}`)
  }

  /** The value of the header. */
  authorization(): Promise<string> {
    this.#authorization ??= Promise.resolve()
      .then(this.#supply)
      .then((token) => `Bearer ${headerValue('token', token)}`)
      .catch((error: unknown) => {
        this.#authorization = undefined
        throw error
      })
    return this.#authorization
  }

  /** Whether a fresh token may mend this error. */
  canMend(error: unknown): boolean {
    return this.#supply !== undefined && error instanceof CronfireError && error.code === 'UNAUTHENTICATED'
  }

  /** Runs `send`, and once more with a fresh token if the server refused the one before, and so did nothing. */
  async use<T>(send: (authorization: string) => Promise<T>): Promise<T> {
    const used = this.authorization()
    const authorization = await used
    try {
      return await send(authorization)
    } catch (error) {
      if (!this.canMend(error)) throw error
      if (this.#authorization === used) this.#authorization = undefined
      return send(await this.authorization())
    }
  }
}
