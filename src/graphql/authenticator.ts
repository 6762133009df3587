import { LRUCache } from 'lru-cache'
import { sha256 } from '../domain/access/tokens.ts'
import type { Actor } from '../domain/model.ts'
import { SECOND } from '../domain/time.ts'
import { Loop } from '../loop.ts'
import type { Services } from '../services.ts'
import { findPrincipalsByTokens } from '../store/access/tokens.ts'
import { SignIns } from './limits/sign-ins.ts'

/** How long a revocation can go unnoticed if its hint is lost. */
const TRUSTED_FOR_MS = 2 * SECOND

const tokenOf = (authorization = '') => /^\s*Bearer\s+(\S+)\s*$/i.exec(authorization)?.[1]

interface Watch {
  principal: Actor
  end(): void
}

/** Knows who holds a token, and notices when that changes. */
export class Authenticator {
  readonly loops: Loop[]
  readonly #known = new LRUCache<string, Promise<Actor | undefined>>({ max: 10_000, ttl: TRUSTED_FOR_MS })
  readonly #lastKnown = new LRUCache<string, Actor>({ max: 10_000 })
  readonly #watches = new Set<Watch>()
  readonly #signIns: SignIns

  constructor(private readonly services: Services) {
    this.#signIns = new SignIns(services)
    const recheck = new Loop('access', services.log, () => this.#recheck())
    this.loops = [recheck]
    services.db.hints.on('access', () => {
      this.#known.clear()
      recheck.wake()
    })
  }

  /** Throws if the token is bad and too many from `address` have been. */
  async authenticate(authorization: string | undefined, address = ''): Promise<Actor | undefined> {
    const token = tokenOf(authorization)
    if (!token) return undefined
    const hash = sha256(token)
    const find = () => this.#find(hash)
    return this.#lastKnown.has(hash) ? find() : this.#signIns.attempt(address, hash, find)
  }

  /** Who held this token when the database last said. */
  lastKnown(authorization: string | undefined): Actor | undefined {
    return this.#lastKnown.get(sha256(tokenOf(authorization) ?? ''))
  }

  /** Calls `end` if, before `done`, the principal is revoked or its token or role changes. */
  watch(principal: Actor, end: () => void, done: AbortSignal): void {
    if (done.aborted) return
    const watch = { principal, end }
    this.#watches.add(watch)
    done.addEventListener('abort', () => this.#watches.delete(watch))
  }

  #find(tokenHash: string): Promise<Actor | undefined> {
    const known = this.#known.get(tokenHash)
    if (known) return known
    const finding = findPrincipalsByTokens(this.services.db, [tokenHash]).then(([actor]) => actor)
    this.#known.set(tokenHash, finding)
    // Only a hit is worth remembering: a token that is unknown now may be made a moment later.
    const forget = () => this.#known.delete(tokenHash)
    finding.then((principal) => {
      this.#lastKnown.set(tokenHash, principal)
      if (!principal) forget()
    }, forget)
    return finding
  }

  async #recheck(): Promise<number> {
    for (const { principal, end } of [...this.#watches]) {
      if ((await this.#find(principal.tokenHash ?? ''))?.role !== principal.role) end()
    }
    return TRUSTED_FOR_MS
  }
}
