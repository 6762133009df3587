import '@fontsource-variable/inter/wght.css'
import './styles/index.css'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { followSession } from './api/client.ts'
import { SSO_RETURN_PATH, session, signInFromLink } from './api/session.ts'
import { chosenTenant } from './api/tenant.ts'
import { App } from './app.tsx'
import { keepFocus } from './ui/focus.ts'
import { watchPointer } from './ui/pointer.ts'
import { adoptZoneRules, type ZoneRules } from './ui/zone.ts'

/** Filled in by the build. */
declare const ZONE_RULES: ZoneRules

adoptZoneRules(ZONE_RULES)
watchPointer()
keepFocus()
const signingIn =
  location.pathname === SSO_RETURN_PATH ? import('./api/sso.ts').then((sso) => sso.finishSso()) : signInFromLink()
addEventListener('hashchange', signInFromLink)
followSession()
session.subscribe(followSession)
chosenTenant.subscribe(followSession)

const root = document.getElementById('root')
function render() {
  if (!root) return
  createRoot(root).render(
    <StrictMode>
      <App />
    </StrictMode>,
  )
}

signingIn.finally(render)
