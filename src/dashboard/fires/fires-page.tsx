import { Page } from '../ui/page.tsx'
import { FireHistory } from './fire-history.tsx'

export function FiresPage() {
  return (
    <Page title="Fires" subtitle="Every occurrence of every job, newest first.">
      <FireHistory />
    </Page>
  )
}
