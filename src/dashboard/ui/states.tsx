import { CircleAlert, Lock, type LucideIcon, SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { explain, hasCode } from '../api/client.ts'
import type { Loadable } from '../api/live-query.ts'
import { Notice } from './notice.tsx'
import { Page } from './page.tsx'
import { useUrlState } from './url-state.ts'

type LoadedProps<Data> = { result: Loadable<Data>; placeholder?: ReactNode; children: (data: Data) => ReactNode }

/** The loading and error states of a query. Data that was once there stays, under a warning. */
export function Loaded<Data>({ result, placeholder = <Skeleton />, children }: LoadedProps<Data>) {
  const { data, error, refresh } = result
  const url = useUrlState()
  if (!data && !error) return placeholder

  const retry = (
    <button type="button" className="button" onClick={hasCode(error, 'BAD_CURSOR') ? () => url.set({}) : refresh}>
      Try again
    </button>
  )
  if (!data) {
    return (
      <div role="alert">
        <Empty icon={CircleAlert} title="This could not be loaded" action={retry}>
          {error && explain(error)}
        </Empty>
      </div>
    )
  }
  return (
    <>
      {error && !hasCode(error, 'INVALID_INPUT') && (
        <div className="floating">
          <Notice tone="warning" role="alert" title="This may be out of date" action={retry}>
            {explain(error)}
          </Notice>
        </div>
      )}
      {children(data)}
    </>
  )
}

export function Skeleton({ rows = 5 }: { rows?: number }) {
  return (
    <div className="skeleton" role="status" aria-label="Loading">
      {[...Array(rows).keys()].map((row) => (
        <span key={row} />
      ))}
    </div>
  )
}

type EmptyProps = { icon: LucideIcon; title: string; action?: ReactNode; children?: ReactNode }

export function Empty({ icon: Icon, title, action, children }: EmptyProps) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action && <div className="actions">{action}</div>}
    </div>
  )
}

function DeadEnd(props: Omit<EmptyProps, 'action'> & { heading: string }) {
  const back = (
    <Link href="/" className="button">
      Back to jobs
    </Link>
  )
  return (
    <Page title={props.heading}>
      <div className="card">
        <Empty {...props} action={back} />
      </div>
    </Page>
  )
}

export function NotFound({ what }: { what: string }) {
  return (
    <DeadEnd heading="Not found" icon={SearchX} title={`There is no such ${what}`}>
      The address may be mistyped, or what it named may have been removed.
    </DeadEnd>
  )
}

export function NotAllowed({ children }: { children: ReactNode }) {
  return (
    <DeadEnd heading="Not available" icon={Lock} title="You cannot do this">
      {children}
    </DeadEnd>
  )
}
