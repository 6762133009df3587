import { useCallback, useEffect, useEffectEvent, useRef, useState } from 'react'
import {
  type AnyVariables,
  type CombinedError,
  type TypedDocumentNode,
  type UseQueryArgs,
  useClient,
  useQuery,
  useSubscription,
} from 'urql'
import { aimLeftMs } from '../ui/pointer.ts'
import type { Change } from './changes.ts'
import { hasCode } from './client.ts'
import { connection } from './socket.ts'
import { createStore, useStore } from './store.ts'

export type Loadable<Data> = { data: Data | undefined; error: CombinedError | undefined; refresh: () => void }

const SHORTEST_REST_MS = 500
const LONGEST_REST_MS = 3000
/** A view rests this many times as long as its query took, so a busy server is asked less often. */
const REST_FACTOR = 10

const RESUBSCRIBE_MS = 3000

export const visible = createStore(!document.hidden)
document.addEventListener('visibilitychange', () => visible.set(!document.hidden))

/** When the server last said that something has changed which makes no event. */
export const outdatedAt = createStore<string | undefined>(undefined)

/** Calls `effect` when `value` changes from one known value to another. */
export function useOnChange(value: unknown, effect: () => void) {
  const previous = useRef(value)
  useEffect(() => {
    if (previous.current !== undefined && previous.current !== value) effect()
    previous.current = value
  })
}

/**
 * A query that keeps its last answer through a failed read, and tries again when the connection is back. It is also
 * read again after each change that makes no event.
 */
export function useSteadyQuery<Data, Variables extends AnyVariables>(args: UseQueryArgs<Variables, Data>) {
  const [result, execute] = useQuery(args)
  const refresh = useCallback(() => execute({ requestPolicy: 'network-only' }), [execute])

  const [last, setLast] = useState(result.data)
  if (result.data && result.data !== last) setLast(result.data)

  const live = useStore(connection) === 'live'
  useOnChange(live, () => live && result.error && refresh())
  useOnChange(useStore(outdatedAt), () => args.pause || refresh())

  return { data: result.data ?? last, error: result.error, reading: result.fetching || result.stale, refresh }
}

/** The latest value of a subscription that has no cursor, or undefined while it has failed. */
export function useReading<Data>(query: TypedDocumentNode<Data, Record<string, never>>, pause = false) {
  const [{ data, error }, resubscribe] = useSubscription({ query, pause, variables: {} })
  // This also reopens a socket that graphql-ws has given up on, as it does after an internal error of the server.
  useEffect(() => {
    if (!error) return
    const timer = setTimeout(resubscribe, RESUBSCRIBE_MS)
    return () => clearTimeout(timer)
  }, [error, resubscribe])
  return error ? undefined : data
}

/**
 * A query that stays current. It reads `eventCursor` with its data and subscribes behind that cursor; the first event
 * ends the subscriptions and has the query read again. So nothing is missed, not even across a lost connection, the
 * server alone decides what belongs in a list, and a thousand events cost one read and one render.
 */
export function useLiveQuery<Data extends { eventCursor: string }, Variables extends AnyVariables>(
  args: UseQueryArgs<Variables, Data>,
  changesOf: (data: Data) => (Change | false)[],
  shortestRestMs = SHORTEST_REST_MS,
): Loadable<Data> {
  const client = useClient()
  const { data, error, reading, refresh } = useSteadyQuery(args)
  const [watchError, setWatchError] = useState<CombinedError>()
  const live = useStore(connection) === 'live'
  const watching = useStore(visible) && live && !reading
  const listChanges = useEffectEvent(changesOf)

  const restUntil = useRef(0)
  useEffect(() => {
    if (!reading) return
    const start = performance.now()
    return () => {
      const rest = Math.min((performance.now() - start) * REST_FACTOR, LONGEST_REST_MS)
      restUntil.current = performance.now() + Math.max(rest, shortestRestMs)
    }
  }, [reading, shortestRestMs])

  useEffect(() => {
    if (!watching || !data) return
    let timer: number | undefined
    setWatchError(undefined)

    const subscriptions = listChanges(data)
      .filter((change) => change !== false)
      .map((change) =>
        change(client, data.eventCursor).subscribe(({ data: event, error }) => {
          // A cursor or a job that the server no longer knows is cured by a new read, like any other change.
          if (!event && !hasCode(error, 'CURSOR_EXPIRED', 'BAD_CURSOR', 'NOT_FOUND')) return setWatchError(error)
          stop()
          timer = window.setTimeout(refreshUnlessAiming, restUntil.current - performance.now())
        }),
      )

    function refreshUnlessAiming() {
      if (aimLeftMs() > 0) timer = window.setTimeout(refreshUnlessAiming, aimLeftMs())
      else refresh()
    }

    function stop() {
      clearTimeout(timer)
      for (const subscription of subscriptions) subscription.unsubscribe()
    }
    return stop
  }, [client, data, watching, refresh])

  return { data, error: error ?? watchError, refresh }
}
