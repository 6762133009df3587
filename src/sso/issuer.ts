import { setTimeout as sleep } from 'node:timers/promises'
import { createRemoteJWKSet, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from 'jose'
import * as oidc from 'openid-client'
import { SECOND } from '../domain/time.ts'
import { apiError } from '../graphql/errors.ts'
import type { Services } from '../services.ts'

const TIMEOUT_SECONDS = 5
/** However many tokens name unknown keys, the issuer is asked no more often than this. */
const KEYS_COOLDOWN_MS = SECOND
/** For an issuer whose clock is ahead. It does not lengthen a token's life, which the authenticator ends. */
const CLOCK_TOLERANCE_SECONDS = 60

/** The OpenID Connect issuer. It is first asked when it is needed, so that the server starts without it. */
export class Issuer {
  #discovered?: Promise<{ client: oidc.Configuration; keys: ReturnType<typeof createRemoteJWKSet> }>

  constructor(
    private readonly services: Services,
    private readonly url: URL,
  ) {}

  async client(): Promise<oidc.Configuration> {
    return (await this.#discover()).client
  }

  /** The claims of a token that the issuer signed for this service. Throws if that cannot be told now. */
  async verify(token: string): Promise<(JWTPayload & { iss: string; sub: string; exp: number }) | undefined> {
    const { settings, db, log } = this.services
    const { issuer } = (await this.client()).serverMetadata()
    try {
      const { payload } = await jwtVerify<{ iss: string; sub: string; exp: number }>(token, this.#keyOf, {
        issuer,
        audience: [settings.oidcClientId ?? [], settings.oidcAudiences].flat(),
        requiredClaims: ['sub', 'exp'],
        currentDate: db.clock.now(),
        clockTolerance: CLOCK_TOLERANCE_SECONDS,
      })
      // A logout token has the same issuer and audience.
      return 'events' in payload ? undefined : payload
    } catch (error) {
      if (!(error instanceof errors.JOSEError)) throw error
      log.debug({ reason: error.message }, "Refused an issuer's token")
      return undefined
    }
  }

  /** Logs the cause, and gives the error for the caller. */
  outage(cause: unknown): Error {
    // Only the messages, since these errors carry the issuer's answer, tokens included.
    const reasons = [cause, (cause as Error).cause].flatMap((error) => (error instanceof Error ? error.message : []))
    const reason = [...reasons, (cause as oidc.ResponseBodyError).error ?? []].flat().join(': ')
    this.services.log.warn({ reason }, 'The issuer in CRONFIRE_OIDC_ISSUER is not available')
    return apiError('UNAVAILABLE', 'The sign-in provider is not available. Try again in a moment.')
  }

  readonly #keyOf: JWTVerifyGetKey = async (header, token) => {
    const { keys } = await this.#discover()
    const isCoolingDown = keys.coolingDown
    return keys(header, token)
      .catch(async (error: unknown) => {
        // A key that is newer than the last look must not sign its holder out.
        if (!(isCoolingDown && error instanceof errors.JWKSNoMatchingKey)) throw error
        await sleep(KEYS_COOLDOWN_MS)
        return keys(header, token)
      })
      .catch((error: unknown) => {
        const faultsOfTheToken = [errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys, errors.JOSENotSupported]
        throw faultsOfTheToken.some((fault) => error instanceof fault) ? error : this.outage(error)
      })
  }

  #discover() {
    const { oidcClientId = '', oidcClientSecret } = this.services.settings
    // The settings allow plain HTTP on this machine only.
    const execute = this.url.protocol === 'http:' ? [oidc.allowInsecureRequests] : []
    this.#discovered ??= oidc
      .discovery(this.url, oidcClientId, oidcClientSecret, undefined, { execute, timeout: TIMEOUT_SECONDS })
      .then((client) => ({
        client,
        keys: createRemoteJWKSet(new URL(client.serverMetadata().jwks_uri ?? ''), {
          cooldownDuration: KEYS_COOLDOWN_MS,
          timeoutDuration: TIMEOUT_SECONDS * SECOND,
        }),
      }))
      .catch((error: unknown) => {
        this.#discovered = undefined
        throw this.outage(error)
      })
    return this.#discovered
  }
}
