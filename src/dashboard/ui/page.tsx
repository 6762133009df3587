import { ChevronRight } from 'lucide-react'
import { type ReactNode, useId } from 'react'
import { Link, useLocation } from 'wouter'
import { number } from './format.ts'

type Destination = { href: string; label: string }

type PageProps = {
  title: string
  trail?: Destination[]
  badge?: ReactNode
  subtitle?: ReactNode
  actions?: ReactNode
  children: ReactNode
}

export function Page({ title, trail, badge, subtitle, actions, children }: PageProps) {
  return (
    <div className="page">
      <title>{`${title} · cronfire`}</title>
      <div className="page-header">
        {trail && (
          <nav className="trail" aria-label="Breadcrumb">
            {trail.map(({ href, label }) => (
              <Link key={href} href={href}>
                <span className="truncate">{label}</span> <ChevronRight />
              </Link>
            ))}
          </nav>
        )}
        <div className="page-title">
          <h1>{title}</h1>
          {badge}
        </div>
        {subtitle && <div className="subtitle">{subtitle}</div>}
        {actions && <div className="actions">{actions}</div>}
      </div>
      {children}
    </div>
  )
}

export function Card({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }) {
  const id = useId()
  return (
    <section className="card" aria-labelledby={id}>
      <div className="card-header">
        <h2 id={id}>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  )
}

export function Tabs({ label, tabs }: { label: string; tabs: (Destination & { count?: number })[] }) {
  const [path] = useLocation()
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ href, label, count }) => (
        <Link key={href} href={href} aria-current={href === path ? 'page' : undefined}>
          {label} {count ? <span className="count">{number(count)}</span> : null}
        </Link>
      ))}
    </nav>
  )
}
