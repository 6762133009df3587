import { createContext, type ReactNode, use } from 'react'
import { type Loadable, useOnChange, useReading } from '../api/live-query.ts'
import type { SchedulerChangedSubscription } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'

const SchedulerChanged = graphql(`
  subscription SchedulerChanged {
    schedulerChanged { alive suspended nodes lastTickAt overdueJobs openFires brokenChannels tzdataVersion }
  }
`)

const SchedulerContext = createContext<SchedulerChangedSubscription['schedulerChanged'] | undefined>(undefined)

export function SchedulerProvider({ children }: { children: ReactNode }) {
  return <SchedulerContext value={useReading(SchedulerChanged)?.schedulerChanged}>{children}</SchedulerContext>
}

export const useScheduler = () => use(SchedulerContext)

/** Becoming overdue is the absence of an event, so views that show it follow the scheduler's count and its life. */
export function useRefreshWhenOverdue({ refresh }: Loadable<unknown>) {
  const scheduler = useScheduler()
  useOnChange(scheduler && `${scheduler.overdueJobs} ${scheduler.alive}`, refresh)
}
