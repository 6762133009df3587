import { Funnel, Plus } from 'lucide-react'
import { useEffect, useState } from 'react'
import { limitsInWords } from '../../cli/output/pools.ts'
import { useAction } from '../api/action.ts'
import { useSteadyQuery, visible } from '../api/live-query.ts'
import { useStore } from '../api/store.ts'
import type { PoolsPageQuery } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { ConfirmButton } from '../ui/confirm-button.tsx'
import { FeedItem } from '../ui/feed-item.tsx'
import { Page } from '../ui/page.tsx'
import { Empty, Loaded } from '../ui/states.tsx'
import { PoolDialog } from './pool-dialog.tsx'
import { OUTDATED_BY_SAVES } from './pools.ts'

const PageQuery = graphql(`
  query PoolsPage { pools { id name maxRunning maxPerSecond running waiting } }
`)

const DeletePool = graphql(`
  mutation DeletePool($name: String!) {
    payload: deletePool(input: { name: $name }) { deletedId userErrors { message } }
  }
`)

/** A place that is taken or freed between tries is no event, so the page asks again. */
const REFRESH_MS = 2000

export function PoolsPage() {
  const result = useSteadyQuery({ query: PageQuery, context: OUTDATED_BY_SAVES, requestPolicy: 'cache-and-network' })
  const isIdle = useStore(visible) && !result.reading
  useEffect(() => {
    if (!isIdle) return
    const timer = setInterval(result.refresh, REFRESH_MS)
    return () => clearInterval(timer)
  }, [isIdle, result.refresh])
  const [adding, setAdding] = useState(false)
  const add = useViewer().mayApprove && (
    <button type="button" className="button primary" onClick={() => setAdding(true)}>
      <Plus /> New pool
    </button>
  )
  return (
    <Page title="Pools" subtitle="Limits that hold for all the jobs and steps that name them." actions={add}>
      <div className="card">
        <Loaded result={result}>
          {({ pools }) =>
            pools.length === 0 ? (
              <Empty icon={Funnel} title="No pools yet">
                A pool keeps jobs from overloading a database or an API that they share.
              </Empty>
            ) : (
              <ul className="feed">
                {pools.map((pool) => (
                  <Pool key={pool.id} pool={pool} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </div>
      {adding && <PoolDialog onClose={() => setAdding(false)} />}
    </Page>
  )
}

function Pool({ pool }: { pool: PoolsPageQuery['pools'][number] }) {
  const { name, running, waiting } = pool
  const [editing, setEditing] = useState(false)
  const remove = useAction(DeletePool)
  const buttons = useViewer().mayApprove && (
    <div className="actions">
      <button type="button" className="button small" onClick={() => setEditing(true)}>
        Edit
      </button>
      <ConfirmButton label="Delete" title={`Delete ${name}?`} action={remove} variables={{ name }}>
        This works only if no live job and no workflow uses it.
      </ConfirmButton>
    </div>
  )
  return (
    <FeedItem icon={Funnel} tone={running > 0 ? 'active' : 'neutral'} aside={buttons}>
      <strong>{name}</strong>
      <p>
        {running.toLocaleString()} running, {waiting.toLocaleString()} waiting
      </p>
      <small>Allows {limitsInWords(pool)}</small>
      {editing && <PoolDialog pool={pool} onClose={() => setEditing(false)} />}
    </FeedItem>
  )
}
