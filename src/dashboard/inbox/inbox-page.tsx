import { Incidents, useIncidentCount } from '../incidents/incidents.tsx'
import { Page, Tabs } from '../ui/page.tsx'
import { usePageKey } from '../ui/pager.tsx'
import { NotFound } from '../ui/states.tsx'
import { Decided, Waiting } from './confirmations.tsx'
import { Notifications } from './notifications.tsx'
import { useWaitingCount } from './waiting-count.ts'

export function InboxPage({ tab }: { tab?: string }) {
  const page = usePageKey()
  const tabs = [
    { href: '/inbox', label: 'Requests', count: useWaitingCount() },
    { href: '/inbox/incidents', label: 'Incidents', count: useIncidentCount() },
    { href: '/inbox/notifications', label: 'Notifications' },
    { href: '/inbox/decided', label: 'Decided' },
  ]
  if (tab && !tabs.some(({ href }) => href === `/inbox/${tab}`)) return <NotFound what="page" />
  return (
    <Page title="Inbox" subtitle="What agents are asking for, and what went wrong.">
      <Tabs label="Inbox" tabs={tabs} />
      {tab === 'incidents' ? (
        <Incidents key={page} />
      ) : (
        <div className="card">
          {tab === 'notifications' ? <Notifications /> : tab ? <Decided /> : <Waiting key={page} />}
        </div>
      )}
    </Page>
  )
}
