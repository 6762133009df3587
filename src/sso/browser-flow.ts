import * as oidc from 'openid-client'
import { z } from 'zod'
import { SECOND } from '../domain/time.ts'
import type { TokenKind } from '../graphql/authenticator.ts'
import { apiError, unauthenticated } from '../graphql/errors.ts'
import type { Issuer } from './issuer.ts'

const url = z.url({ protocol: /^https?$/ })
const secret = z.string().min(1)

const stepSchema = z.discriminatedUnion('step', [
  z.object({ step: z.literal('start'), redirectUri: url }),
  z.object({ step: z.literal('finish'), url, checks: z.object({ state: secret, nonce: secret, verifier: secret }) }),
  z.object({ step: z.literal('renew'), refreshToken: secret }),
])

type Step<Name> = Extract<z.output<typeof stepSchema>, { step: Name }>

const NO_ACCESS = 'You are signed in at your provider, but have no access to cronfire. Ask an admin for it.'
const ENDED = 'Your session has ended. Sign in again.'

/**
 * The authorization code flow with PKCE. The browser keeps all that lasts between two steps, so any node serves any
 * step, and there is no cookie for another site to make use of. The issuer checks the address to return to.
 */
export class BrowserFlow {
  constructor(
    private readonly issuer: Issuer,
    private readonly tokens: TokenKind,
    private readonly scopes: string[],
  ) {}

  async take(input: unknown): Promise<object> {
    const { data } = stepSchema.safeParse(input)
    if (!data) throw apiError('BAD_REQUEST', 'This is not a step of signing in.')
    const client = await this.issuer.client()
    if (data.step === 'start') return this.#start(client, data)
    if (data.step === 'finish') return this.#finish(client, data)
    return this.#sessionOf(oidc.refreshTokenGrant(client, data.refreshToken))
  }

  async #start(client: oidc.Configuration, { redirectUri }: Step<'start'>) {
    const checks = { state: oidc.randomState(), nonce: oidc.randomNonce(), verifier: oidc.randomPKCECodeVerifier() }
    const url = oidc.buildAuthorizationUrl(client, {
      redirect_uri: redirectUri,
      scope: [...new Set(['openid', ...this.scopes])].join(' '),
      state: checks.state,
      nonce: checks.nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(checks.verifier),
      code_challenge_method: 'S256',
    })
    return { url, checks }
  }

  async #finish(client: oidc.Configuration, { url, checks }: Step<'finish'>) {
    const answer = new URL(url)
    if (answer.searchParams.get('state') !== checks.state) throw unauthenticated('This sign-in did not start here.')
    const session = await this.#sessionOf(
      oidc.authorizationCodeGrant(client, answer, {
        expectedState: checks.state,
        expectedNonce: checks.nonce,
        pkceCodeVerifier: checks.verifier,
      }),
    )
    if (!(await this.tokens.holderOf(session.token))) throw apiError('FORBIDDEN', NO_ACCESS)
    return session
  }

  /** The dashboard uses the ID token, since many issuers' access tokens cannot be read by others. */
  async #sessionOf(grant: Promise<oidc.TokenEndpointResponse & oidc.TokenEndpointResponseHelpers>) {
    const granted = await grant.catch((error: unknown) => {
      if (error instanceof oidc.AuthorizationResponseError)
        throw unauthenticated(`Your provider did not sign you in: ${error.error_description ?? error.error}`)
      const isRefused = error instanceof oidc.ResponseBodyError && error.error === 'invalid_grant'
      throw isRefused ? unauthenticated(ENDED) : this.issuer.outage(error)
    })
    const [token, claims] = [granted.id_token, granted.claims()]
    if (!token || !claims) throw unauthenticated(ENDED)
    return { token, refreshToken: granted.refresh_token, lastsMs: claims.exp * SECOND - Date.now() }
  }
}
