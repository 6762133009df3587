import { useEffect, useState } from 'react'
import { useLocation } from 'wouter'
import { ConfirmDialog } from '../ui/dialog.tsx'

const IDLE = { busy: false, problems: [] }

/** While it is rendered, asks before a link, the Back button or a reload takes the page away. */
export function LeaveGuard() {
  const [, navigate] = useLocation()
  const [leave, setLeave] = useState<() => void>()

  useEffect(() => {
    const stop = new AbortController()
    const { signal } = stop
    function ask(event: Event, go: () => void) {
      event.preventDefault()
      event.stopPropagation()
      setLeave(() => () => {
        stop.abort()
        setLeave(undefined)
        go()
      })
    }

    function onClick(event: MouseEvent) {
      const link = event.target instanceof Element && event.target.closest('a:not([target], [data-discards])')
      const href = link ? link.getAttribute('href') : null
      const opensTab = event.ctrlKey || event.metaKey || event.shiftKey
      if (href?.startsWith('/') && !opensTab) ask(event, () => navigate(href))
    }

    function onNavigate(event: NavigateEvent) {
      if (event.navigationType !== 'traverse' || !event.cancelable) return
      ask(event, () => navigation.traverseTo(event.destination.key))
    }

    addEventListener('click', onClick, { capture: true, signal })
    addEventListener('beforeunload', (event) => event.preventDefault(), { signal })
    // Older browsers cannot hold Back up.
    window.navigation?.addEventListener('navigate', onNavigate, { signal })
    return () => stop.abort()
  }, [navigate])

  if (!leave) return null
  return (
    <ConfirmDialog
      title="Discard your changes?"
      confirm="Discard"
      danger
      action={IDLE}
      onConfirm={leave}
      onClose={() => setLeave(undefined)}
    >
      What you have typed has not been saved.
    </ConfirmDialog>
  )
}
