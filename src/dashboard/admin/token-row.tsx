import { Ban } from 'lucide-react'
import { useState } from 'react'
import { useAction } from '../api/action.ts'
import { signIn } from '../api/session.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { ButtonsOrOutcome } from '../ui/buttons-or-outcome.tsx'
import { ConfirmButton } from '../ui/confirm-button.tsx'
import { nameWithId, number, plural, shortId } from '../ui/format.ts'
import { RelativeTime } from '../ui/time.tsx'
import { keysOf } from '../ui/url-state.ts'
import { useAdminQuery } from './admin-query.ts'
import { newToken } from './new-token.tsx'
import { PrincipalDialog } from './principal-dialog.tsx'
import { EXTRA_TARGETS, ROLES } from './roles.ts'

const RowFragment = graphql(`
  fragment TokenRow_principal on Principal { id name role maxLiveJobs maxFiresPerHour allowedTargets shared createdAt revokedAt }
`)

const DepartedQuery = graphql(`
  query DepartedPrincipal($id: ID!) {
    node(id: $id) { __typename ... on Principal { ...TokenRow_principal } }
  }
`)

const RotateToken = graphql(`
  mutation RotateToken($id: ID!) {
    payload: rotateToken(input: { id: $id }) { token userErrors { message } }
  }
`)

const Revoke = graphql(`
  mutation Revoke($id: ID!) {
    payload: revokePrincipal(input: { id: $id }) { principal { id } userErrors { message } }
  }
`)

type TokenRowProps = {
  principal: FragmentType<typeof RowFragment>
  gone: boolean
}

export function TokenRow({ gone, ...props }: TokenRowProps) {
  const listed = readFragment(RowFragment, props.principal)
  // It has left the list: it was revoked, or newer ones pushed it to the next page.
  const node = useAdminQuery({ query: DepartedQuery, variables: { id: listed.id }, pause: !gone }).data?.node
  const principal = gone && node?.__typename === 'Principal' ? readFragment(RowFragment, node) : listed
  const { id, name, role, maxLiveJobs, maxFiresPerHour, allowedTargets } = principal
  const own = useViewer().id === id
  const [editing, setEditing] = useState(false)
  const rotate = useAction(RotateToken)
  const revoke = useAction(Revoke)

  const holder = nameWithId(principal)

  function handOver({ token }: { token?: string | null }) {
    if (!token) return
    newToken.set({ token, holder })
    if (own) signIn(token)
  }

  const extras = keysOf(EXTRA_TARGETS).filter((kind) => allowedTargets.includes(kind))
  const limits = [
    principal.shared && 'Shared by all tenants',
    maxLiveJobs != null && `Up to ${plural(maxLiveJobs, 'job')} of its own`,
    maxFiresPerHour != null && `${number(maxFiresPerHour)} fires an hour`,
    extras.length > 0 && `may target ${extras.map((kind) => EXTRA_TARGETS[kind].toLowerCase()).join(', ')}`,
  ]
  const rights =
    role === 'AGENT' ? `${limits.filter(Boolean).join('; ') || 'No limits of its own'}.` : ROLES[role].rights

  return (
    <tr>
      <td className="lead">
        <div className="inline">
          <strong className="truncate name">{name}</strong> <small className="mono">{shortId(id)}</small>
          {own && <span className="tag">you</span>}
        </div>
      </td>
      <td className="trailing">{ROLES[role].label}</td>
      <td className="grow full muted">
        <span className="truncate" title={rights}>
          {rights}
        </span>
      </td>
      <td className="muted wide-only">
        <RelativeTime at={principal.createdAt} />
      </td>
      <td className="full">
        <ButtonsOrOutcome outcome={principal.revokedAt != null && { label: 'Revoked', tone: 'neutral', icon: Ban }}>
          <button type="button" className="button small" onClick={() => setEditing(true)}>
            Edit
          </button>
          <ConfirmButton
            label="Rotate"
            title={`Rotate the token of ${holder}?`}
            action={rotate}
            variables={{ id }}
            onDone={handOver}
          >
            The old token stops working at once. Jobs are not affected.
            {own && ' This browser goes on with the new one.'}
          </ConfirmButton>
          <ConfirmButton label="Revoke" title={`Revoke ${holder}?`} disabled={own} action={revoke} variables={{ id }}>
            The token stops working for good.
            {role === 'AGENT' && ' Jobs that this agent owns or receives will be skipped.'}
          </ConfirmButton>
        </ButtonsOrOutcome>
        {editing && <PrincipalDialog principal={principal} onClose={() => setEditing(false)} />}
      </td>
    </tr>
  )
}
