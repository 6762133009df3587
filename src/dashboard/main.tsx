import '@fontsource-variable/inter/wght.css'
import './styles/index.css'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { signInFromLink } from './api/session.ts'
import { App } from './app.tsx'

signInFromLink()
addEventListener('hashchange', signInFromLink)

const root = document.getElementById('root')
if (root) {
  createRoot(root).render(
    <StrictMode>
      <App />
    </StrictMode>,
  )
}
