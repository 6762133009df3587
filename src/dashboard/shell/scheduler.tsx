import { createContext, type ReactNode, use, useEffect } from 'react'
import { useSubscription } from 'urql'
import { type Loadable, useOnChange } from '../api/live-query.ts'
import type { SchedulerChangedSubscription } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'

const SchedulerChanged = graphql(`
  subscription SchedulerChanged {
    schedulerChanged { alive suspended nodes lastTickAt overdueJobs openFires }
  }
`)

const RETRY_MS = 3000

const SchedulerContext = createContext<SchedulerChangedSubscription['schedulerChanged'] | undefined>(undefined)

export function SchedulerProvider({ children }: { children: ReactNode }) {
  const [{ data, error }, resubscribe] = useSubscription({ query: SchedulerChanged })
  // This also reopens a socket that graphql-ws has given up on, as it does after an internal error of the server.
  useEffect(() => {
    if (!error) return
    const timer = setTimeout(resubscribe, RETRY_MS)
    return () => clearTimeout(timer)
  }, [error, resubscribe])
  return <SchedulerContext value={error ? undefined : data?.schedulerChanged}>{children}</SchedulerContext>
}

export const useScheduler = () => use(SchedulerContext)

/** Becoming overdue is the absence of an event, so views that show it follow the scheduler's count. */
export function useRefreshWhenOverdue({ refresh }: Loadable<unknown>) {
  useOnChange(useScheduler()?.overdueJobs, refresh)
}
