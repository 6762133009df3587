// A secret URL carries its own proof, so one that we never gave out is refused without a look at the database.
import { createHmac, randomUUID, timingSafeEqual } from 'node:crypto'

/** The work that a callback's URL is for: a fire or a step, in one round of its tries. */
export interface CallbackAddress {
  id: string
  round: number
}

const SEED_LENGTH = 24
const UUID_LENGTH = 36
const CALLBACK_PROOF_LENGTH = 32

/** The start of a UUID, which the proof completes. Programs written for Healthchecks.io insist on that form. */
export const newPingSeed = (): string => randomUUID().slice(0, SEED_LENGTH)

function isSame(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)]
  return a.length === b.length && timingSafeEqual(a, b)
}

export class SecretUrls {
  readonly #key: string

  constructor(
    key: string,
    private readonly publicUrl: () => string,
  ) {
    this.#key = key
  }

  ofPing(seed: string): string {
    return `${this.publicUrl()}/ping/${this.#pingToken(seed)}`
  }

  ofCallback(address: CallbackAddress): string {
    return `${this.publicUrl()}/callback/${this.#callbackToken(address)}`
  }

  /** The seed of a ping's token, if that is genuine. */
  readPing(token: string): string | null {
    const uuid = token.toLowerCase()
    const seed = uuid.slice(0, SEED_LENGTH)
    return isSame(uuid, this.#pingToken(seed)) ? seed : null
  }

  readCallback(token: string): CallbackAddress | null {
    const [id = '', round] = token.split('-', 2)
    const address = { id, round: Number(round) }
    return isSame(token, this.#callbackToken(address)) ? address : null
  }

  #pingToken(seed: string): string {
    return seed + this.#proof(`ping ${seed}`, UUID_LENGTH - SEED_LENGTH)
  }

  #callbackToken({ id, round }: CallbackAddress): string {
    return `${id}-${round}-${this.#proof(`callback ${id} ${round}`, CALLBACK_PROOF_LENGTH)}`
  }

  #proof(text: string, length: number): string {
    return createHmac('sha256', this.#key).update(text).digest('hex').slice(0, length)
  }
}
