import { useEffect } from 'react'
import { graphql } from '../generated/index.ts'
import { useClock } from '../ui/time.tsx'
import { type Loadable, outdatedAt, useOnChange, useReading, visible } from './live-query.ts'
import { useStore } from './store.ts'

const ViewOutdated = graphql(`
  subscription ViewOutdated { viewOutdated }
`)

/** Each new subscription brings a new time, so a page also catches up after it was hidden or cut off. */
export function useFollowOutdated() {
  const at = useReading(ViewOutdated, !useStore(visible))?.viewOutdated
  useEffect(() => {
    if (at) outdatedAt.set(at)
  }, [at])
  useEffect(() => () => outdatedAt.set(undefined), [])
}

const WHILE_OPEN_MS = 10_000

/** An open fire's tries and its growing silence are no events, so a view that shows one looks again by itself. */
export function useRefreshWhileOpen({ refresh }: Loadable<unknown>, open: boolean | undefined) {
  const looking = useStore(visible) && open
  useOnChange(
    useClock((now) => (looking ? Math.floor(now / WHILE_OPEN_MS) : Number.NaN)) || undefined,
    () => looking && refresh(),
  )
}
