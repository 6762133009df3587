import { useViewer } from '../shell/viewer.ts'
import { Page, Tabs } from '../ui/page.tsx'
import { usePageKey } from '../ui/pager.tsx'
import { NotAllowed, NotFound } from '../ui/states.tsx'
import { Channels } from './channels.tsx'
import { Server } from './server.tsx'
import { Tokens } from './tokens.tsx'

const TABS = [
  { href: '/admin', label: 'Tokens', View: Tokens },
  { href: '/admin/channels', label: 'Channels', View: Channels },
  { href: '/admin/server', label: 'Server', View: Server },
]

export function AdminPage({ tab }: { tab?: string }) {
  const View = TABS.find(({ href }) => href === (tab ? `/admin/${tab}` : '/admin'))?.View
  const page = usePageKey()
  const { isAdmin, tenant } = useViewer()
  if (!isAdmin) return <NotAllowed>Only admins manage tokens and channels.</NotAllowed>
  if (!View) return <NotFound what="page" />
  return (
    <Page title="Admin" subtitle={`Who may use ${tenant?.key ?? 'this server'}, and where it reports trouble.`}>
      <Tabs label="Admin" tabs={TABS} />
      <View key={page} />
    </Page>
  )
}
