import { createStore } from './store.ts'

const KEY = 'cronfire.token'

export const SSO_RETURN_PATH = '/signed-in'
export const SSO_KEY = 'cronfire.sso'
/** The token of a single sign-on only names the session. The issuer's tokens change beneath it, and the page stays. */
export const SSO_PREFIX = 'sso:'

type Session = { token: string | null; refused: boolean; notice?: string }

export const session = createStore<Session>({ token: localStorage.getItem(KEY), refused: false })

export function signIn(typed: string) {
  const token = typed.trim().replace(/^Bearer\s+/i, '')
  // Anything else cannot be sent in a header, and would look like a network fault.
  if (!/^[ -~]+$/.test(token)) return signOut({ refused: true })
  localStorage.setItem(KEY, token)
  session.set({ token, refused: false })
}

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

/** Takes the token out of a `#token=…` link, and out of the address bar and the history. */
export function signInFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token')
  if (token === null) return
  history.replaceState(null, '', location.pathname + location.search)
  signIn(token)
}

// Signing in or out in one tab does so in all.
addEventListener('storage', ({ key, newValue }) => {
  if (key === KEY) session.set({ token: newValue, refused: false })
})
