import type { Client, OperationResult, OperationResultSource } from 'urql'
import type { FireEventFilter } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'

/** A kind of event that makes a view out of date, as a subscription that starts behind a cursor. */
export type Change = (client: Client, after: string) => OperationResultSource<OperationResult>

const FireChanged = graphql(`
  subscription FireChanged($filter: FireEventFilter, $after: String!) {
    fireStatusChanged(filter: $filter, after: $after) { cursor }
  }
`)

const JobChanged = graphql(`
  subscription JobChanged($ids: [ID!], $after: String!) {
    cronJobChanged(cronJobIds: $ids, includeFiring: false, after: $after) { cursor }
  }
`)

const RunChanged = graphql(`
  subscription RunChanged($id: ID, $after: String!) {
    workflowRunChanged(workflowRunId: $id, after: $after) { cursor }
  }
`)

const ConfirmationChanged = graphql(`
  subscription ConfirmationChanged($after: String!) {
    confirmationChanged(after: $after) { cursor }
  }
`)

const NotificationCreated = graphql(`
  subscription NotificationCreated($after: String!) {
    notificationCreated(after: $after) { cursor }
  }
`)

export function fires(filter?: FireEventFilter): Change {
  return (client, after) => client.subscription(FireChanged, { filter, after })
}

export function firesOf(jobs: { id: string }[]): Change | false {
  return jobs.length > 0 && fires({ cronJobIds: jobs.map(({ id }) => id) })
}

export function jobs(ids?: string[]): Change {
  return (client, after) => client.subscription(JobChanged, { ids, after })
}

export function workflowRuns(id?: string): Change {
  return (client, after) => client.subscription(RunChanged, { id, after })
}

export const confirmations: Change = (client, after) => client.subscription(ConfirmationChanged, { after })

export const notifications: Change = (client, after) => client.subscription(NotificationCreated, { after })
