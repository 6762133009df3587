import { Moon, Sun, SunMoon } from 'lucide-react'
import { useState } from 'react'

const KEY = 'cronfire.theme'
const THEMES = {
  system: { icon: SunMoon, next: 'light' },
  light: { icon: Sun, next: 'dark' },
  dark: { icon: Moon, next: 'system' },
} as const

function applyStoredTheme() {
  const stored = localStorage.getItem(KEY)
  const theme = stored === 'light' || stored === 'dark' ? stored : 'system'
  document.documentElement.dataset.theme = theme
  return theme
}

// Before the first render, so that no page starts in the wrong colours.
applyStoredTheme()

export function ThemeButton() {
  const [theme, setTheme] = useState<keyof typeof THEMES>(applyStoredTheme)
  const { icon: Icon, next } = THEMES[theme]
  const label = `Theme: ${theme}. Switch to ${next}`

  function choose() {
    localStorage.setItem(KEY, next)
    setTheme(applyStoredTheme())
  }
  return (
    <button type="button" className="button icon" aria-label={label} title={label} data-repeats onClick={choose}>
      <Icon />
    </button>
  )
}
