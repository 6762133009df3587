import DataLoader from 'dataloader'
import type { Actor } from '../../domain/model.ts'
import type { Services } from '../../services.ts'
import { findPrincipalsByTokens } from '../../store/access/tokens.ts'
import { inOrder } from '../../store/tables.ts'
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
  readonly #slowLane: DataLoader<string, Actor | null>

  constructor({ db }: Services) {
    const find = (hashes: readonly string[]) => findPrincipalsByTokens(db, hashes)
    this.#slowLane = new DataLoader(
      inOrder(find, (principal) => principal.tokenHash ?? ''),
      { cache: false, batchScheduleFn: (run) => setTimeout(run, SLOW_LANE_MS) },
    )
  }

  /** For a token that this node has not seen work. `find` looks it up at once. */
  async attempt(address: string, tokenHash: string, find: () => Promise<Actor | undefined>) {
    if (this.#failures.isSpent(address) && !(await this.#slowLane.load(tokenHash))) throw tooMany()
    const principal = await find()
    if (principal || this.#failures.tryTake(address)) return principal
    throw tooMany()
  }
}

const tooMany = () => rateLimited('This token is not valid, and too many sign-ins from this address have failed.')
