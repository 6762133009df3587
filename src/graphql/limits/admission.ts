import type { Actor } from '../../domain/model.ts'
import type { Authenticator } from '../authenticator.ts'
import { Documents } from '../documents.ts'
import { anonymousLimits, count, rateLimited, tokenLimits } from './limits.ts'
import { Rate } from './rate.ts'

/** A token may spend this many seconds' worth of requests at once. */
const BURST_SECONDS = 5
const ANONYMOUS_PER_SECOND = 20
const ANONYMOUS_BURST = 200

/** Whose rate, memory and subscriptions a request counts against. All the tokens of a tenant share one account. */
export const accountOf = (principal: Actor | undefined): string | undefined => principal?.tenantId ?? principal?.id

export interface Admitted {
  /** Undefined without a valid token. */
  principal: Actor | undefined
  /** With the limits for this kind of caller. */
  documents: Documents
}

/** Finds out who calls and whether they may call again yet, before anything that they sent is parsed. */
export class Admission {
  readonly #withToken: { rate: Rate; documents: Documents }
  readonly #without = {
    rate: new Rate(ANONYMOUS_PER_SECOND, ANONYMOUS_BURST),
    documents: new Documents(anonymousLimits),
  }

  constructor(
    private readonly authenticator: Authenticator,
    requestsPerSecond: number,
  ) {
    const rate = new Rate(requestsPerSecond, requestsPerSecond * BURST_SECONDS)
    this.#withToken = { rate, documents: new Documents(tokenLimits) }
  }

  /** `tenant` is the value of Cronfire-Tenant, as it was sent. */
  async admit(authorization: string | undefined, address = '', tenant?: unknown): Promise<Admitted> {
    const principal = await this.authenticator.authenticate(authorization, address)
    const { rate, documents } = principal ? this.#withToken : this.#without
    if (rate.tryTake(accountOf(principal) ?? address)) {
      return { principal: principal && (await this.authenticator.enterTenant(principal, tenant)), documents }
    }
    throw rateLimited(
      principal
        ? `This ${principal.tenantId ? 'tenant' : 'token'} has sent more than ${count(rate.perSecond)} requests a second (CRONFIRE_REQUESTS_PER_SECOND).`
        : 'This address has sent too many requests without a valid token.',
    )
  }
}
