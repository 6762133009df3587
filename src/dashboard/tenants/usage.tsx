import type { AnyVariables, UseQueryArgs } from 'urql'
import * as changes from '../api/changes.ts'
import { useLiveQuery } from '../api/live-query.ts'
import type { Usage_UsageFragment as Usage } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { Choice } from '../ui/fields.tsx'
import { duration } from '../ui/format.ts'
import { useClock } from '../ui/time.tsx'
import { useUrlState } from '../ui/url-state.ts'

export const UsageFragment = graphql(`
  fragment Usage_usage on TenantUsage { fires success partial failed timeout unknown skipped handedOff runSeconds }
`)

export const lostOf = ({ failed, timeout, unknown }: Usage) => failed + timeout + unknown
export const runTimeOf = ({ runSeconds }: Usage) => duration(runSeconds * 1000)

const MINUTE_MS = 60_000
const PERIODS = { '24h': { label: '24h', days: 1 }, '7d': { label: '7d', days: 7 }, '30d': { label: '30d', days: 30 } }

const usePeriod = () => useUrlState().choice('period', PERIODS) ?? '24h'

/** The start of the chosen period. It moves on once a minute, which has the usage read again. */
export function useSince() {
  const minute = useClock((now) => Math.floor(now / MINUTE_MS))
  return new Date((minute - PERIODS[usePeriod()].days * 24 * 60) * MINUTE_MS).toISOString()
}

/** Any tenant's fire is an event, and sums need not follow each one. */
const REST_MS = 3000

export const useUsageQuery = <Data extends { eventCursor: string }, Variables extends AnyVariables>(
  args: UseQueryArgs<Variables, Data>,
) => useLiveQuery(args, () => [changes.jobs(), changes.fires()], REST_MS)

export function PeriodChoice() {
  const url = useUrlState()
  const choose = (period: string) => url.set({ period }, { replace: true })
  return <Choice label="Period of usage" options={PERIODS} value={usePeriod()} onChange={choose} />
}
