import { setTimeout as sleep } from 'node:timers/promises'
import type { Actor } from '../../domain/model.ts'
import { rateLimited } from './limits.ts'
import { Rate } from './rate.ts'

const FAILURES_PER_SECOND = 1
const FAILURES_IN_A_BURST = 100
const SLOW_LANE_MS = 250

/**
 * Limits failed sign-ins by address. Behind a proxy everyone has one address, so no token is turned away unseen:
 * once an address is past the limit, its unfamiliar tokens wait a moment and are looked up together.
 */
export class SignIns {
  readonly #failures = new Rate(FAILURES_PER_SECOND, FAILURES_IN_A_BURST)
  #slowLane?: Promise<void>

  /** For a token that this node has not seen work. Calls of `find` in the same turn share a statement. */
  async attempt(address: string, find: () => Promise<Actor | undefined>) {
    const isSpent = this.#failures.isSpent(address)
    if (isSpent) await this.#nextTurn()
    const principal = await find()
    if (principal || (!isSpent && this.#failures.tryTake(address))) return principal
    throw rateLimited('This token is not valid, and too many sign-ins from this address have failed.')
  }

  #nextTurn(): Promise<void> {
    this.#slowLane ??= sleep(SLOW_LANE_MS).then(() => {
      this.#slowLane = undefined
    })
    return this.#slowLane
  }
}
