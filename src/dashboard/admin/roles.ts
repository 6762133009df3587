import { spec } from '../../client/definition.ts'
import { inOrder } from '../../client/in-order.ts'
import type { Role, TargetKind } from '../generated/graphql.ts'

export const ROLES: Record<Role, { label: string; rights: string }> = {
  VIEWER: { label: 'Viewer', rights: 'Reads everything but content, such as payloads and prompts.' },
  EDITOR: { label: 'Editor', rights: 'Manages jobs, and approves what agents ask for.' },
  ADMIN: { label: 'Admin', rights: 'Does everything, and manages tokens and channels.' },
  AGENT: { label: 'Agent', rights: 'An agent or a runner. Sees only its own jobs, and those it is granted.' },
}

/** What an agent may be allowed to target, besides itself and messages. */
export const EXTRA_TARGETS = Object.fromEntries(
  inOrder(spec.targets, [], ['agent'])
    .filter(({ kind, adminsOnly }) => kind !== 'MESSAGE' && !adminsOnly)
    .map(({ kind, label }) => [kind, kind === 'AGENT' ? 'Other agents' : `${label}s`]),
) as Record<TargetKind, string>
