import { useSubscription } from 'urql'
import type { FireStatus } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { type Loadable, useOnChange } from './live-query.ts'
import { useRefreshWhileOpen } from './outdated.ts'

const Heartbeat = graphql(`
  subscription Heartbeat($id: ID!) {
    fireHeartbeat(id: $id) { id heartbeatAt progressAt delivery { attempts nextAttemptAt } }
  }
`)

/** An open fire's heartbeats and attempts are no events, so a view that shows them follows the fire itself. */
export function useRefreshOnHeartbeat(result: Loadable<unknown>, fire?: { id: string; status: FireStatus } | null) {
  const open = fire?.status === 'PENDING' || fire?.status === 'RUNNING'
  const [{ data }] = useSubscription({ query: Heartbeat, variables: { id: fire?.id ?? '' }, pause: !open })
  useOnChange(data ?? null, result.refresh)
  useRefreshWhileOpen(result, open)
}
