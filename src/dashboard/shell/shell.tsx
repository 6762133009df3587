import './shell.css'
import { type ReactNode, useMemo, useRef } from 'react'
import { useLocation } from 'wouter'
import { useOnChange, useSteadyQuery } from '../api/live-query.ts'
import { useFollowOutdated } from '../api/outdated.ts'
import { graphql, readFragment } from '../generated/index.ts'
import { Loaded } from '../ui/states.tsx'
import { Banners } from './banners.tsx'
import { SchedulerProvider } from './scheduler.tsx'
import { Sidebar } from './sidebar.tsx'
import { ViewerContext, ViewerFragment, WithViewer } from './viewer.ts'

const ViewerQuery = graphql(`
  query Viewer {
    viewer { ...Viewer_principal }
    tenant { id key minIntervalSeconds }
  }
`)

let wentBack = false
// The router announces its own moves as `pushState` and `replaceState`.
for (const type of ['popstate', 'pushState', 'replaceState']) {
  addEventListener(type, () => {
    wentBack = type === 'popstate'
  })
}

export function Shell({ children }: { children: ReactNode }) {
  const result = useSteadyQuery({ query: ViewerQuery })
  useFollowOutdated()
  const main = useRef<HTMLElement>(null)

  // A new page starts at its top, for the eye and for the keyboard. Its tabs are no new page.
  const [path] = useLocation()
  useOnChange(path, () => {
    if (document.activeElement?.closest('.tabs')) return
    // After Back, the browser returns to where one was.
    if (!wentBack) scrollTo(0, 0)
    main.current?.focus({ preventScroll: true })
  })

  const { data } = result
  const viewer = useMemo(
    () => (data ? { ...readFragment(ViewerFragment, data.viewer), tenant: data.tenant } : null),
    [data],
  )

  // The page does not wait for the viewer, so that its own queries can start.
  const shell = () => (
    <ViewerContext value={viewer}>
      <SchedulerProvider>
        <div className="shell">
          <a className="skip-link button" href="#main">
            Skip to content
          </a>
          <WithViewer placeholder={<div className="sidebar" />}>
            <Sidebar />
          </WithViewer>
          <main id="main" ref={main} tabIndex={-1}>
            <Banners />
            {children}
          </main>
        </div>
      </SchedulerProvider>
    </ViewerContext>
  )
  return result.error && !result.data ? <Loaded result={result}>{shell}</Loaded> : shell()
}
