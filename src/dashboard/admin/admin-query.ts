import type { AnyVariables, UseQueryArgs } from 'urql'
import { useOnChange, useReading, useSteadyQuery, visible } from '../api/live-query.ts'
import { useStore } from '../api/store.ts'
import { graphql } from '../generated/index.ts'

const AdminChanged = graphql(`
  subscription AdminChanged { adminChanged }
`)

/** A query of tokens, channels or the secret, which are not in the feed, that stays current. */
export function useAdminQuery<Data, Variables extends AnyVariables>(args: UseQueryArgs<Variables, Data>) {
  const result = useSteadyQuery(args)
  const data = useReading(AdminChanged, !useStore(visible) || args.pause)
  // The first value counts too, as something may have changed since the query was read.
  useOnChange(data?.adminChanged ?? null, result.refresh)
  return result
}
