import * as changes from '../api/changes.ts'
import { useLiveQuery } from '../api/live-query.ts'
import { graphql } from '../generated/index.ts'

const WaitingCount = graphql(`
  query WaitingCount {
    eventCursor
    confirmations(status: [PENDING], first: 1) { totalCount }
  }
`)

export const useWaitingCount = () =>
  useLiveQuery({ query: WaitingCount }, () => [changes.confirmations]).data?.confirmations.totalCount
