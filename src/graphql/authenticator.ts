import DataLoader from 'dataloader'
import { LRUCache } from 'lru-cache'
import { isOperator } from '../domain/access/scope.ts'
import { sha256 } from '../domain/access/tokens.ts'
import type { Actor, Tenant } from '../domain/model.ts'
import { refuse } from '../domain/refusal.ts'
import { SECOND } from '../domain/time.ts'
import { Loop } from '../loop.ts'
import type { Services } from '../services.ts'
import { findActorsByTokens, findLapsed } from '../store/access/tokens.ts'
import { inOrder } from '../store/tables.ts'
import { findTenantByKey } from '../store/tenant/tenants.ts'
import { SignIns } from './limits/sign-ins.ts'

/** How long a revocation can go unnoticed if its hint is lost. */
const TRUSTED_FOR_MS = 2 * SECOND
const LONGEST_TIMER_MS = 2 ** 31 - 1

const tokenOf = (authorization = '') => /^\s*Bearer\s+(\S+)\s*$/i.exec(authorization)?.[1]

/** A kind of bearer token. The authenticator caches its answers, and sees to expiry, revocation and the tenant. */
export interface TokenKind {
  /** By its form alone. */
  recognizes(token: string): boolean
  /** Undefined if the token was never valid, or has been revoked. */
  holderOf(token: string): Promise<Actor | undefined>
}

/** The tokens whose hashes this service stores. */
function storedTokens({ db }: Services): TokenKind {
  const find = (hashes: readonly string[]) => findActorsByTokens(db, hashes)
  const holders = new DataLoader(
    inOrder(find, ({ token }) => token.hash ?? ''),
    { cache: false },
  )
  return { recognizes: () => true, holderOf: async (token) => (await holders.load(sha256(token))) ?? undefined }
}

/** Remembers what was found for a moment. Only a hit is kept: what is unknown now may be made a moment later. */
class RecentlyFound<T> {
  readonly #found = new LRUCache<string, Promise<T | undefined>>({ max: 10_000, ttl: TRUSTED_FOR_MS })

  get(key: string, find: () => Promise<T | undefined>): Promise<T | undefined> {
    const known = this.#found.get(key)
    if (known) return known
    const finding = find()
    this.#found.set(key, finding)
    const forget = () => this.#found.delete(key)
    finding.then((value) => value ?? forget(), forget)
    return finding
  }

  clear(): void {
    this.#found.clear()
  }
}

interface Watch {
  actor: Actor
  end(why: string): void
}

const EXPIRED = 'This token has expired.'
const LAPSED = 'This token has been revoked or rotated, or its role has changed.'

/** Knows who holds a token and where they act, and notices when that changes. */
export class Authenticator {
  readonly loops: Loop[]
  readonly #kinds: TokenKind[]
  readonly #holders = new RecentlyFound<Actor>()
  readonly #tenants = new RecentlyFound<Tenant>()
  readonly #lastKnown = new LRUCache<string, Actor>({ max: 10_000 })
  readonly #watches = new Set<Watch>()
  readonly #signIns: SignIns

  constructor(
    private readonly services: Services,
    otherKinds: TokenKind[] = [],
  ) {
    this.#kinds = [...otherKinds, storedTokens(services)]
    this.#signIns = new SignIns()
    const recheck = new Loop('access', services.log, () => this.#recheck())
    this.loops = [recheck]
    services.db.hints.on('access', () => {
      this.#holders.clear()
      this.#tenants.clear()
      recheck.wake()
    })
  }

  /** Throws if the token is bad and too many from `address` have been. One that has only expired is not held against it. */
  async authenticate(authorization: string | undefined, address = ''): Promise<Actor | undefined> {
    const token = tokenOf(authorization)
    if (!token) return undefined
    const hash = sha256(token)
    const find = () => this.#holders.get(hash, () => this.#find(token, hash))
    return this.#unexpired(await (this.#lastKnown.has(hash) ? find() : this.#signIns.attempt(address, find)))
  }

  /** Who held this token when the database last said. */
  lastKnown(authorization: string | undefined): Actor | undefined {
    return this.#unexpired(this.#lastKnown.get(sha256(tokenOf(authorization) ?? '')))
  }

  /** The actor inside the tenant that its request names. A blank name is refused, as it must not mean all tenants. */
  async enterTenant(actor: Actor, named: unknown): Promise<Actor> {
    if (named == null) return actor
    const key = typeof named === 'string' ? named.trim() : ''
    if (!key) refuse('INVALID_INPUT', "Cronfire-Tenant must be a tenant's key, or be left out.")
    if (key === actor.tenant?.key) return actor
    if (!isOperator(actor))
      refuse('FORBIDDEN', 'Only a person of the service may choose a tenant with Cronfire-Tenant.')
    const isStorable = /^[ -~]+$/.test(key)
    const tenant = isStorable && (await this.#tenants.get(key, () => findTenantByKey(this.services.db, key)))
    return { ...actor, tenant: tenant || refuse('NOT_FOUND', 'No tenant has the key that Cronfire-Tenant names.') }
  }

  /** Calls `end` if, before `done`, the token expires or is revoked, the role changes or the tenant is deleted. */
  watch(actor: Actor, end: Watch['end'], done: AbortSignal): void {
    if (done.aborted) return
    const watch = { actor, end }
    const left = this.#msLeft(actor)
    const expiry = left < LONGEST_TIMER_MS ? setTimeout(end, left + 1, EXPIRED) : undefined
    this.#watches.add(watch)
    done.addEventListener('abort', () => {
      clearTimeout(expiry)
      this.#watches.delete(watch)
    })
  }

  #msLeft({ token }: Actor): number {
    return token.expiresAt ? +token.expiresAt - this.services.db.clock.nowMs() : Infinity
  }

  #unexpired(actor: Actor | undefined): Actor | undefined {
    return actor && this.#msLeft(actor) > 0 ? actor : undefined
  }

  async #find(token: string, hash: string): Promise<Actor | undefined> {
    const holder = await this.#kinds.find((kind) => kind.recognizes(token))?.holderOf(token)
    const actor = holder && { ...holder, token: { ...holder.token, secret: sha256(`secret ${token}`) } }
    this.#lastKnown.set(hash, actor)
    return actor
  }

  /** One statement, however many subscribers there are. */
  async #recheck(): Promise<number> {
    // The clock may have jumped past a timer.
    for (const { actor, end } of this.#watches) if (this.#msLeft(actor) <= 0) end(EXPIRED)
    const watches = [...this.#watches]
    const actors = watches.map(({ actor }) => actor)
    const lapsed = actors.length > 0 ? await findLapsed(this.services.db, actors) : []
    if (lapsed.length > 0) this.#holders.clear()
    for (const index of lapsed) watches[index]?.end(LAPSED)
    return TRUSTED_FOR_MS
  }
}
