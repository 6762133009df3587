import { once } from 'node:events'
import { createServer } from 'node:http'
import { exportJWK, generateKeyPair, SignJWT } from 'jose'
import Provider from 'oidc-provider'
import { onTestFinished } from 'vitest'

const CLIENT = { client_id: 'dashboard', client_secret: 'client-secret' }

async function newKey(kid) {
  const { privateKey } = await generateKeyPair('RS256', { extractable: true })
  return { privateKey, kid, jwk: { ...(await exportJWK(privateKey)), kid } }
}

/** A real OpenID provider. `accounts` holds each login's claims, and `login` says who is at the browser. */
export async function startIssuer({ accounts = {}, idTokenSeconds = 3600 } = {}) {
  let [key, provider, serve, redirectUri] = [await newKey('first'), undefined, undefined, 'http://127.0.0.1/signed-in']
  const http = createServer(async (request, response) => {
    if (issuer.isDown) return response.writeHead(503).end()
    if (!request.url.startsWith('/interaction/')) return serve(request, response)
    const grant = new provider.Grant({ accountId: issuer.login, clientId: CLIENT.client_id })
    grant.addOIDCScope('openid profile email')
    const result = { login: { accountId: issuer.login }, consent: { grantId: await grant.save() } }
    await provider.interactionFinished(request, response, issuer.login ? result : { error: 'access_denied' })
  })
  await once(http.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void http.close().closeAllConnections())
  const url = `http://127.0.0.1:${http.address().port}`

  function build() {
    provider = new Provider(url, {
      clients: [{ ...CLIENT, redirect_uris: [redirectUri], grant_types: ['authorization_code', 'refresh_token'] }],
      jwks: { keys: [key.jwk] },
      cookies: { keys: ['cookie-key'] },
      claims: { email: ['email'], profile: ['groups', 'org'] },
      conformIdTokenClaims: false,
      features: { devInteractions: { enabled: false } },
      findAccount: (_, sub) => accounts[sub] && { accountId: sub, claims: () => ({ sub, ...accounts[sub] }) },
      issueRefreshToken: () => true,
      rotateRefreshToken: true,
      ttl: {
        IdToken: idTokenSeconds,
        AccessToken: 600,
        RefreshToken: 3600,
        Interaction: 600,
        Session: 3600,
        Grant: 3600,
      },
    })
    provider.on('grant.success', ({ oidc }) => issuer.grants.push(oidc.params.grant_type))
    serve = provider.callback()
  }

  const issuer = {
    url,
    isDown: false,
    login: undefined,
    grants: [],
    settings: { oidcIssuer: url, oidcClientId: CLIENT.client_id, oidcClientSecret: CLIENT.client_secret },
    register(server) {
      redirectUri = `${server.url}/signed-in`
      build()
    },
    async rotateKey() {
      key = await newKey(`after-${key.kid}`)
      build()
    },
    /** A token under the provider's current key, with any claims. */
    sign: (claims) =>
      new SignJWT({
        iss: url,
        aud: CLIENT.client_id,
        sub: 'someone',
        exp: Math.floor(Date.now() / 1000) + 3600,
        ...claims,
      })
        .setProtectedHeader({ alg: 'RS256', kid: key.kid })
        .sign(key.privateKey),
  }
  build()
  return issuer
}
