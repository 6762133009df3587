import { Plus } from 'lucide-react'
import { useState } from 'react'
import type { TokensQuery as Data } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { CloseButton, Dialog } from '../ui/dialog.tsx'
import { Copyable } from '../ui/facts.tsx'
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
  const [token, setToken] = useState<string | null>()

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
              <TokenRows principals={principals.nodes} onToken={setToken} />
            </table>
            <Pager pageInfo={principals.pageInfo} />
          </>
        )}
      </Loaded>
      {creating && <PrincipalDialog onToken={setToken} onClose={() => setCreating(false)} />}
      {token && (
        <Dialog title="Copy the token now" onClose={() => setToken(null)}>
          <p>Only its hash is stored, so it cannot be shown again.</p>
          <Copyable text={token} label="the token" />
          <CloseButton onClose={() => setToken(null)} />
        </Dialog>
      )}
    </Card>
  )
}

type TokenRowsProps = { principals: Data['principals']['nodes']; onToken: (token?: string | null) => void }

function TokenRows({ principals, onToken }: TokenRowsProps) {
  // A tenant sees the shared agents too, but their tokens are the service's.
  const { tenant } = useViewer()
  return (
    <tbody>
      {useRowsInPlace(principals)
        .filter(({ row }) => !(tenant && row.shared))
        .map(({ row, gone }) => (
          <TokenRow key={row.id} principal={row} gone={gone} onToken={onToken} />
        ))}
    </tbody>
  )
}
