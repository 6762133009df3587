import { signOn } from '../commands/access/sign-on.ts'
import { nameOf, standingOf } from '../domain/access/claims.ts'
import type { Actor } from '../domain/model.ts'
import { SECOND } from '../domain/time.ts'
import type { TokenKind } from '../graphql/authenticator.ts'
import type { Services } from '../services.ts'
import { BrowserFlow } from './browser-flow.ts'
import { Issuer } from './issuer.ts'

/** The issuer's tokens as bearer tokens of the API, and the way by which the dashboard gets one. */
export class SingleSignOn implements TokenKind {
  readonly flow: BrowserFlow
  readonly #issuer: Issuer

  constructor(
    private readonly services: Services,
    issuerUrl: string,
  ) {
    this.#issuer = new Issuer(services, new URL(issuerUrl))
    this.flow = new BrowserFlow(this.#issuer, this, services.settings.oidcScopes)
  }

  recognizes(token: string): boolean {
    return /^eyJ[\w-]+\.[\w-]+\.[\w-]+$/.test(token)
  }

  async holderOf(token: string): Promise<Actor | undefined> {
    const { db, settings } = this.services
    const claims = await this.#issuer.verify(token)
    const standing = claims && standingOf(claims, settings)
    if (!claims || !standing) return undefined
    const actor = await signOn(db, { ...standing, issuer: claims.iss, subject: claims.sub, name: nameOf(claims) })
    return actor && { ...actor, token: { hash: null, expiresAt: new Date(claims.exp * SECOND) } }
  }
}
