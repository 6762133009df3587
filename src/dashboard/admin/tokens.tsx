import { Plus } from 'lucide-react'
import { useState } from 'react'
import type { TokensQuery as Data } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { useRowsInPlace } from '../ui/in-place.ts'
import { Card } from '../ui/page.tsx'
import { Pager, usePage } from '../ui/pager.tsx'
import { Loaded } from '../ui/states.tsx'
import { useAdminQuery } from './admin-query.ts'
import { PrincipalDialog } from './principal-dialog.tsx'
import { TokenRow } from './token-row.tsx'

const TokensQuery = graphql(`
  query Tokens($first: Int, $after: String, $last: Int, $before: String) {
    principals(includeTenants: false, first: $first, after: $after, last: $last, before: $before) {
      nodes { id shared ...TokenRow_principal }
      pageInfo { ...Pager_pageInfo }
    }
  }
`)

export function Tokens() {
  const result = useAdminQuery({ query: TokensQuery, variables: usePage() })
  const [creating, setCreating] = useState(false)

  const add = (
    <button type="button" className="button primary" onClick={() => setCreating(true)}>
      <Plus /> New token
    </button>
  )
  return (
    <Card title="People and agents" aside={add}>
      <Loaded result={result}>
        {({ principals }) => (
          <>
            <table className="table">
              <thead>
                <tr>
                  <th>Name</th>
                  <th>Role</th>
                  <th className="grow">Rights</th>
                  <th>Created</th>
                  <th className="numeric">Actions</th>
                </tr>
              </thead>
              <TokenRows principals={principals.nodes} />
            </table>
            <Pager pageInfo={principals.pageInfo} />
          </>
        )}
      </Loaded>
      {creating && <PrincipalDialog onClose={() => setCreating(false)} />}
    </Card>
  )
}

type TokenRowsProps = { principals: Data['principals']['nodes'] }

function TokenRows({ principals }: TokenRowsProps) {
  // A tenant sees the shared agents too, but their tokens are the service's.
  const { tenant } = useViewer()
  return (
    <tbody>
      {useRowsInPlace(principals)
        .filter(({ row }) => !(tenant && row.shared))
        .map(({ row, gone }) => (
          <TokenRow key={row.id} principal={row} gone={gone} />
        ))}
    </tbody>
  )
}
