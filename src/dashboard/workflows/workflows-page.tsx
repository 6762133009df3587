import { Plus, Workflow } from 'lucide-react'
import { Link } from 'wouter'
import { useSteadyQuery } from '../api/live-query.ts'
import { graphql } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { FeedItem } from '../ui/feed-item.tsx'
import { plural } from '../ui/format.ts'
import { Page } from '../ui/page.tsx'
import { Pager, usePage } from '../ui/pager.tsx'
import { Empty, Loaded } from '../ui/states.tsx'
import { RelativeTime } from '../ui/time.tsx'
import { OUTDATED_BY_SAVES } from './workflows.ts'

const PageQuery = graphql(`
  query WorkflowsPage($first: Int, $after: String, $last: Int, $before: String) {
    workflows(first: $first, after: $after, last: $last, before: $before) {
      nodes { id name updatedAt tenant { id key } steps { name } }
      pageInfo { ...Pager_pageInfo }
    }
  }
`)

const NAMES_SHOWN = 8

function inShort(steps: { name: string }[]): string {
  const names = steps.slice(0, NAMES_SHOWN).map(({ name }) => name)
  return `${plural(steps.length, 'step')}: ${names.join(', ')}${steps.length > NAMES_SHOWN ? ', …' : ''}`
}

export function WorkflowsPage() {
  const viewer = useViewer()
  const result = useSteadyQuery({
    query: PageQuery,
    variables: usePage(),
    context: OUTDATED_BY_SAVES,
    requestPolicy: 'cache-and-network',
  })
  const add = viewer.mayApprove && viewer.allowedTargets.includes('WORKFLOW') && (
    <Link href="/workflows/new" className="button primary">
      <Plus /> New workflow
    </Link>
  )
  return (
    <Page title="Workflows" subtitle="Steps that a job runs in order or side by side." actions={add}>
      <div className="card">
        <Loaded result={result}>
          {({ workflows: { nodes, pageInfo } }) =>
            nodes.length === 0 ? (
              <Empty icon={Workflow} title="No workflows yet">
                Save the steps here, then give a job the workflow as its target.
              </Empty>
            ) : (
              <>
                <ul className="feed">
                  {nodes.map(({ id, name, updatedAt, tenant, steps }) => (
                    <FeedItem key={id} icon={Workflow}>
                      <strong>
                        <Link href={`/workflows/${id}`}>{name}</Link>{' '}
                        {tenant && !viewer.tenant && <span className="tag">{tenant.key}</span>}
                      </strong>
                      <p>{inShort(steps)}</p>
                      <small>
                        Changed <RelativeTime at={updatedAt} />
                      </small>
                    </FeedItem>
                  ))}
                </ul>
                <Pager pageInfo={pageInfo} />
              </>
            )
          }
        </Loaded>
      </div>
    </Page>
  )
}
