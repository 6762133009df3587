// These are loaded when they are first opened, so that the first page does not wait for them.
import { type ComponentType, lazy, Suspense } from 'react'
import { Notice } from '../ui/notice.tsx'
import { Skeleton } from '../ui/states.tsx'

/** The server is away, or has been upgraded and no longer has this version's files. */
function NotLoaded({ what }: { what: string }) {
  return (
    <Notice tone="danger" role="alert" title={`The ${what} could not be loaded`}>
      <button type="button" className="button" onClick={() => location.reload()}>
        Reload the page
      </button>
    </Notice>
  )
}

function lazyPage<Props extends object>(load: () => Promise<ComponentType<Props>>, what = 'editor') {
  const Failed = () => <NotLoaded what={what} />
  const Page = lazy<ComponentType<Props>>(async () => ({ default: await load().catch(() => Failed) }))
  return (props: Props) => (
    <Suspense fallback={<Skeleton />}>
      <Page {...props} />
    </Suspense>
  )
}

export const NewJobPage = lazyPage<object>(async () => (await import('./new-job-page.tsx')).NewJobPage)
export const EditJobPage = lazyPage(async () => (await import('./edit-job-page.tsx')).EditJobPage)
export const FixJobPage = lazyPage(async () => (await import('./fix-job-page.tsx')).FixJobPage)
export const CalendarsPage = lazyPage<object>(
  async () => (await import('../calendars/calendars-page.tsx')).CalendarsPage,
)

const workflowEditor = () => import('../workflows/workflow-editor.tsx')
export const NewWorkflowPage = lazyPage<object>(async () => (await workflowEditor()).NewWorkflowPage)
export const EditWorkflowPage = lazyPage(async () => (await workflowEditor()).EditWorkflowPage)
export const WorkflowsPage = lazyPage<object>(
  async () => (await import('../workflows/workflows-page.tsx')).WorkflowsPage,
  'page',
)
export const WorkflowPage = lazyPage(async () => (await import('../workflows/workflow-page.tsx')).WorkflowPage, 'page')
export const RunGraph = lazyPage(async () => (await import('../workflows/run-graph.tsx')).RunGraph, 'graph')
export const PoolsPage = lazyPage<object>(async () => (await import('../pools/pools-page.tsx')).PoolsPage, 'page')
