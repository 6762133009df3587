import { Route, Switch } from 'wouter'
import { AdminPage } from './admin/admin-page.tsx'
import {
  CalendarsPage,
  EditJobPage,
  EditWorkflowPage,
  FixJobPage,
  NewJobPage,
  NewWorkflowPage,
  PoolsPage,
  WorkflowPage,
  WorkflowsPage,
} from './editor/lazy-pages.tsx'
import { FirePage } from './fires/fire-page.tsx'
import { FiresPage } from './fires/fires-page.tsx'
import { InboxPage } from './inbox/inbox-page.tsx'
import { JobPage } from './job/job-page.tsx'
import { JobsPage } from './jobs/jobs-page.tsx'
import { WithViewer } from './shell/viewer.ts'
import { TenantPage, UsagePage } from './tenants/tenant-page.tsx'
import { TenantsPage } from './tenants/tenants-page.tsx'
import { NotFound } from './ui/states.tsx'

export function Routes() {
  return (
    <Switch>
      <Route path="/" component={JobsPage} />
      <Route>
        <WithViewer>
          <OtherPages />
        </WithViewer>
      </Route>
    </Switch>
  )
}

function OtherPages() {
  return (
    <Switch>
      <Route path="/jobs/new" component={NewJobPage} />
      <Route path="/jobs/:id/edit">{({ id }) => <EditJobPage key={id} id={id} />}</Route>
      <Route path="/jobs/:id/fix">{({ id }) => <FixJobPage key={id} id={id} />}</Route>
      <Route path="/jobs/:id/:tab?">{({ id, tab }) => <JobPage key={id} id={id} tab={tab} />}</Route>
      <Route path="/fires" component={FiresPage} />
      <Route path="/fires/:id">{({ id }) => <FirePage key={id} id={id} />}</Route>
      <Route path="/workflows" component={WorkflowsPage} />
      <Route path="/workflows/new" component={NewWorkflowPage} />
      <Route path="/workflows/:id/edit">{({ id }) => <EditWorkflowPage key={id} id={id} />}</Route>
      <Route path="/workflows/:id">{({ id }) => <WorkflowPage key={id} id={id} />}</Route>
      <Route path="/calendars" component={CalendarsPage} />
      <Route path="/pools" component={PoolsPage} />
      <Route path="/inbox/:tab?">{({ tab }) => <InboxPage tab={tab} />}</Route>
      <Route path="/tenants" component={TenantsPage} />
      <Route path="/tenants/:id">{({ id }) => <TenantPage key={id} id={id} />}</Route>
      <Route path="/usage" component={UsagePage} />
      <Route path="/admin/:tab?">{({ tab }) => <AdminPage tab={tab} />}</Route>
      <Route>
        <NotFound what="page" />
      </Route>
    </Switch>
  )
}
