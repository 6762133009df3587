import { Incidents } from '../incidents/incidents.tsx'
import { Page, Tabs } from '../ui/page.tsx'
import { usePageKey } from '../ui/pager.tsx'
import { NotFound } from '../ui/states.tsx'
import { Decided, Waiting } from './confirmations.tsx'
import { Notifications } from './notifications.tsx'

const TABS = [
  { href: '/inbox', label: 'Requests' },
  { href: '/inbox/incidents', label: 'Incidents' },
  { href: '/inbox/notifications', label: 'Notifications' },
  { href: '/inbox/decided', label: 'Decided' },
]

export function InboxPage({ tab }: { tab?: string }) {
  const page = usePageKey()
  if (tab && !TABS.some(({ href }) => href === `/inbox/${tab}`)) return <NotFound what="page" />
  return (
    <Page title="Inbox" subtitle="What agents are asking for, and what went wrong.">
      <Tabs label="Inbox" tabs={TABS} />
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
