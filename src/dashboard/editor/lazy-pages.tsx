// The editor is loaded when it is first opened, so that the first page does not wait for it.
import { type ComponentType, lazy, Suspense } from 'react'
import { Notice } from '../ui/notice.tsx'
import { Skeleton } from '../ui/states.tsx'

/** The server is away, or has been upgraded and no longer has this version's files. */
function NotLoaded() {
  return (
    <Notice tone="danger" role="alert" title="The editor could not be loaded">
      <button type="button" className="button" onClick={() => location.reload()}>
        Reload the page
      </button>
    </Notice>
  )
}

function lazyPage<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  const Page = lazy<ComponentType<Props>>(async () => ({ default: await load().catch(() => NotLoaded) }))
  return (props: Props) => (
    <Suspense fallback={<Skeleton />}>
      <Page {...props} />
    </Suspense>
  )
}

export const NewJobPage = lazyPage<object>(async () => (await import('./new-job-page.tsx')).NewJobPage)
export const EditJobPage = lazyPage(async () => (await import('./edit-job-page.tsx')).EditJobPage)
export const CalendarsPage = lazyPage<object>(
  async () => (await import('../calendars/calendars-page.tsx')).CalendarsPage,
)
