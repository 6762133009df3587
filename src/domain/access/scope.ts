import type { JobVersion, Principal } from '../model.ts'
import { mayBrowse } from './access.ts'

/** What exists for a reader. It is plain data, so that two equal scopes can share a result. */
export interface Scope {
  /** Narrows jobs, and all that hangs from them, to this agent's grants, and principals to the agent itself. */
  readonly agentId: string | null
  readonly workflows: boolean
  readonly channels: boolean
}

export const scopeOf = (principal: Principal): Scope => ({
  agentId: principal.role === 'AGENT' ? principal.id : null,
  workflows: mayBrowse(principal, 'WORKFLOW'),
  channels: principal.role === 'ADMIN',
})

/** For what the server reads for itself. The API may not import it. */
export const systemScope: Scope = { agentId: null, workflows: true, channels: true }

export const coversAllJobs = (scope: Scope): boolean => scope.agentId === null

/** `current` is the newest job of the lineage: grants cover every version. `store/scope.ts` says the same in SQL. */
export const coversJob = ({ agentId }: Scope, current: Pick<JobVersion, 'readers'>): boolean =>
  agentId === null || current.readers.includes(agentId)

/** An id that came with a request, which only a scoped read may look up. */
export type GivenId = string & { readonly origin: 'request' }

/** An id that a stored row holds. Any string fits, except a `GivenId`. */
export type LinkId = string & { readonly origin?: 'row' }
