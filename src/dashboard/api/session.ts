import { createStore } from './store.ts'

const KEY = 'cronfire.token'

export const SSO_RETURN_PATH = '/signed-in'
export const SSO_KEY = 'cronfire.sso'
/** The token of a single sign-on only names the session. The issuer's tokens change beneath it, and the page stays. */
export const SSO_PREFIX = 'sso:'

/** Anything else cannot be sent in a header, and would look like a network fault. */
const SENDABLE = /^[ -~]+$/

type Session = { token: string | null; refused: boolean; notice?: string }

export const session = createStore<Session>({ token: localStorage.getItem(KEY), refused: false })

export function signIn(typed: string) {
  const token = typed.trim().replace(/^Bearer\s+/i, '')
  if (!SENDABLE.test(token)) return signOut({ refused: true })
  localStorage.setItem(KEY, token)
  session.set({ token, refused: false })
}

/** False also when another tab has just signed in anew, and this one has yet to hear of it. */
export const isCurrent = (token: string) => session.get().token === token && localStorage.getItem(KEY) === token

/** GraphiQL shares this storage, and a browser may still hold a token that it put there. Its queries stay. */
function forgetExplorerHeaders() {
  localStorage.removeItem('graphiql:headers')
  const tabs = localStorage.getItem('graphiql:tabState')
  if (tabs) localStorage.setItem('graphiql:tabState', tabs.replace(/"headers":"(?:[^"\\]|\\.)*"/g, '"headers":null'))
}

export function signOut({ refused = false, notice }: Partial<Session> = {}) {
  localStorage.removeItem(SSO_KEY)
  localStorage.removeItem(KEY)
  forgetExplorerHeaders()
  session.set({ token: null, refused, notice })
}

/** Why the last sign-in link was not followed, while an earlier session goes on. */
export const linkProblem = createStore<string | undefined>(undefined)

async function problemWith(token: string) {
  if (!SENDABLE.test(token)) return 'is not valid'
  const request = { query: '{ viewer { id } }' }
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
  try {
    const response = await fetch('/graphql', { method: 'POST', headers, body: JSON.stringify(request) })
    const { data, errors } = await response.json()
    if (data?.viewer) return undefined
    return errors[0].extensions.code === 'UNAUTHENTICATED' ? 'is no longer valid' : 'could not be checked'
  } catch {
    return 'could not be checked'
  }
}

/** Takes the token out of a `#token=…` link, the address bar and the history. Only a good one replaces a session. */
export async function signInFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token')
  if (token === null) return
  history.replaceState(null, '', location.pathname + location.search)
  const held = session.get().token
  const problem = held && held !== token ? await problemWith(token) : undefined
  linkProblem.set(problem)
  if (!problem) signIn(token)
}

// Signing in or out in one tab does so in all.
addEventListener('storage', ({ key }) => {
  // Not the event's value, which this tab may have replaced since.
  if (key === KEY) session.set({ token: localStorage.getItem(KEY), refused: false })
})
