import { useEffect, useState } from 'react'

/** Shown only if the server has an issuer. */
export function SsoButton() {
  const [enabled, setEnabled] = useState(false)
  useEffect(() => {
    fetch('/sso')
      .then((response) => response.json())
      .then((sso) => setEnabled(sso.enabled))
      // A token can still be typed.
      .catch(() => {})
  }, [])
  if (!enabled) return null
  return (
    <button type="button" className="button primary" onClick={async () => (await import('../api/sso.ts')).startSso()}>
      Use single sign-on
    </button>
  )
}
