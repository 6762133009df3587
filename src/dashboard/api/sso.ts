import { SSO_KEY, SSO_PREFIX, SSO_RETURN_PATH, signIn, signOut } from './session.ts'

const ATTEMPT_KEY = 'cronfire.sso.attempt'
const LONGEST_MARGIN_MS = 60_000

type Granted = { token: string; refreshToken?: string; lastsMs: number }
type Held = { token: string; refreshToken?: string; expiresAt: number; renewAt: number }

/** The server or the issuer has said no. Any other failure may pass. */
class Refused extends Error {}

async function take<Answer>(step: object): Promise<Answer> {
  const response = await fetch('/sso', { method: 'POST', body: JSON.stringify(step) }).catch(() => {
    throw new Error('The server could not be reached.')
  })
  if (response.ok) return response.json()
  throw new ([401, 403, 404].includes(response.status) ? Refused : Error)((await response.text()).trim())
}

function hold({ lastsMs, ...tokens }: Granted): Held {
  const expiresAt = Date.now() + lastsMs
  const held = { ...tokens, expiresAt, renewAt: expiresAt - Math.min(lastsMs / 2, LONGEST_MARGIN_MS) }
  localStorage.setItem(SSO_KEY, JSON.stringify(held))
  return held
}

const held = (): Held | null => JSON.parse(localStorage.getItem(SSO_KEY) ?? 'null')
const fail = (error: unknown) => signOut({ notice: (error as Error).message })

/** Leaves for the issuer. */
export async function startSso() {
  const redirectUri = location.origin + SSO_RETURN_PATH
  await take<{ url: string; checks: object }>({ step: 'start', redirectUri }).then(({ url, checks }) => {
    sessionStorage.setItem(ATTEMPT_KEY, JSON.stringify({ checks, from: location.href }))
    location.assign(url)
  }, fail)
}

/** Back from the issuer: signs in, on the page where the person was. */
export async function finishSso() {
  const url = location.href
  const attempt = JSON.parse(sessionStorage.getItem(ATTEMPT_KEY) ?? 'null')
  sessionStorage.removeItem(ATTEMPT_KEY)
  history.replaceState(null, '', attempt?.from ?? '/')
  if (!attempt) return
  await take<Granted>({ step: 'finish', url, checks: attempt.checks }).then((granted) => {
    hold(granted)
    signIn(SSO_PREFIX + attempt.checks.state)
  }, fail)
}

async function freshToken(): Promise<string> {
  const old = held()
  if (!old?.refreshToken || Date.now() < old.renewAt) return old?.token ?? ''
  try {
    const granted = await take<Granted>({ step: 'renew', refreshToken: old.refreshToken })
    // Someone who has signed out meanwhile stays so.
    return held()?.token === old.token ? hold({ refreshToken: old.refreshToken, ...granted }).token : ''
  } catch (error) {
    if (error instanceof Refused) fail(error)
    else if (Date.now() < old.expiresAt) return old.token
    throw error
  }
}

/** The issuer's token, renewed if it is about to expire. Tabs take turns, as a refresh token may be good only once. */
export const ssoToken = (): Promise<string> => navigator.locks.request(SSO_KEY, freshToken)
