import { isCurrent, SSO_PREFIX, signOut } from './session.ts'

const isSso = (token: string) => token.startsWith(SSO_PREFIX)

/** Rejects if an issuer's token has expired, and cannot be renewed now. */
export const authorizationOf = async (token: string) =>
  `Bearer ${isSso(token) ? await (await import('./sso.ts')).ssoToken() : token}`

/** The server does not accept the token. A late answer must not end a newer session. */
export function refuseToken(token: string) {
  if (!isCurrent(token)) return
  signOut(isSso(token) ? { notice: 'Your session has ended. Sign in again.' } : { refused: true })
}
