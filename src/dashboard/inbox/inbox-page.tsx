import { Page, Tabs } from '../ui/page.tsx'
import { usePageKey } from '../ui/pager.tsx'
import { NotFound } from '../ui/states.tsx'
import { Decided, Waiting } from './confirmations.tsx'
import { Notifications } from './notifications.tsx'

const TABS = [
  { href: '/inbox', label: 'Waiting for approval' },
  { href: '/inbox/notifications', label: 'Notifications' },
  { href: '/inbox/decided', label: 'Decided' },
]

export function InboxPage({ tab }: { tab?: string }) {
  const page = usePageKey()
  if (tab && tab !== 'notifications' && tab !== 'decided') return <NotFound what="page" />
  return (
    <Page title="Inbox" subtitle="What agents are asking for, and what went wrong.">
      <Tabs label="Inbox" tabs={TABS} />
      <div className="card">
        {tab === 'notifications' ? <Notifications /> : tab ? <Decided /> : <Waiting key={page} />}
      </div>
    </Page>
  )
}
