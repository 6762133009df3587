import { useSteadyQuery } from '../api/live-query.ts'
import { graphql } from '../generated/index.ts'

const PoolNames = graphql(`
  query PoolNames { pools { id name } }
`)

// An empty list names no type, so the cache must be told which mutations outdate it.
export const OUTDATED_BY_SAVES = { additionalTypenames: ['Pool', 'DeletePoolPayload'] }

export const usePoolNames = (requestPolicy?: 'cache-and-network') =>
  useSteadyQuery({ query: PoolNames, context: OUTDATED_BY_SAVES, requestPolicy }).data?.pools.map(({ name }) => name)
