import {
  Braces,
  Building2,
  CalendarClock,
  CalendarOff,
  Funnel,
  Gauge,
  Inbox,
  LogOut,
  type LucideIcon,
  Settings,
  Workflow,
  Zap,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { Link, useLocation } from 'wouter'
import { useSteadyQuery } from '../api/live-query.ts'
import { signOut } from '../api/session.ts'
import { connection } from '../api/socket.ts'
import { useStore } from '../api/store.ts'
import { OUTDATED_BY_SAVES } from '../calendars/calendars.ts'
import { graphql } from '../generated/index.ts'
import { useWaitingCount } from '../inbox/waiting-count.ts'
import { usePoolNames } from '../pools/pools.ts'
import { useAnyTenants } from '../tenants/any-tenants.ts'
import { TenantSwitcher } from '../tenants/switcher.tsx'
import { words } from '../ui/format.ts'
import * as workflows from '../workflows/workflows.ts'
import { ThemeButton } from './theme.tsx'
import { useViewer } from './viewer.ts'

const AnyCalendar = graphql(`
  query AnyCalendar { calendars(first: 1) { nodes { id } } }
`)

const AnyWorkflow = graphql(`
  query AnyWorkflow { workflows(first: 1) { nodes { id } } }
`)

const CONNECTION = {
  connecting: { label: 'Connecting', tone: 'neutral' },
  live: { label: 'Live', tone: 'success' },
  lost: { label: 'Offline', tone: 'warning' },
}

export function Sidebar() {
  const viewer = useViewer()
  const anyTenants = useAnyTenants()
  const hasPools = Boolean(usePoolNames()?.length)
  const { label, tone } = CONNECTION[useStore(connection)]
  const waiting = useWaitingCount()
  // Most people need none, and the editor is where they make their first.
  const hasCalendars = Boolean(
    useSteadyQuery({ query: AnyCalendar, context: OUTDATED_BY_SAVES }).data?.calendars.nodes.length,
  )
  const hasWorkflows = Boolean(
    useSteadyQuery({ query: AnyWorkflow, context: workflows.OUTDATED_BY_SAVES }).data?.workflows.nodes.length,
  )

  return (
    <header className="sidebar">
      <div className="sidebar-top">
        <Link href="/" className="brand">
          <img src="/logo.svg" alt="" /> cronfire
        </Link>
        <span className="connection" data-tone={tone}>
          {label}
        </span>
      </div>
      {anyTenants && <TenantSwitcher />}
      <nav aria-label="Main">
        <Section href="/" covers={/^\/(jobs|$)/} icon={CalendarClock}>
          Jobs
        </Section>
        <Section href="/fires" icon={Zap}>
          Fires
        </Section>
        <Section href="/inbox" icon={Inbox}>
          Inbox
          {Boolean(waiting) && (
            <span className="count">
              {waiting}
              <span className="visually-hidden"> waiting</span>
            </span>
          )}
        </Section>
        {hasWorkflows && (
          <Section href="/workflows" icon={Workflow}>
            Workflows
          </Section>
        )}
        {hasCalendars && (
          <Section href="/calendars" icon={CalendarOff}>
            Calendars
          </Section>
        )}
        {hasPools && (
          <Section href="/pools" icon={Funnel}>
            Pools
          </Section>
        )}
        {anyTenants && (
          <Section href="/tenants" icon={Building2}>
            Tenants
          </Section>
        )}
        {viewer.home && viewer.role !== 'AGENT' && (
          <Section href="/usage" icon={Gauge}>
            Usage
          </Section>
        )}
        {viewer.isAdmin && (
          <Section href="/admin" icon={Settings}>
            Admin
          </Section>
        )}
        <a href="/graphql" target="_blank" rel="noreferrer" className="wide-only">
          <Braces /> API explorer
        </a>
      </nav>
      <div className="account">
        <div className="wide-only">
          <strong className="truncate">{viewer.name}</strong>
          <small>{words(viewer.role)}</small>
        </div>
        <ThemeButton />
        <button type="button" className="button icon" aria-label="Sign out" title="Sign out" onClick={() => signOut()}>
          <LogOut />
        </button>
      </div>
    </header>
  )
}

type SectionProps = { href: string; covers?: RegExp; icon: LucideIcon; children: ReactNode }

function Section({ href, covers, icon: Icon, children }: SectionProps) {
  const [path] = useLocation()
  const current = covers?.test(path) ?? path.startsWith(href)
  return (
    <Link href={href} aria-current={current ? 'page' : undefined}>
      <Icon /> {children}
    </Link>
  )
}
