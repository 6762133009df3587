import { setMaxListeners } from 'node:events'
import { useServer } from 'graphql-ws/use/ws'
import { createPubSub, createSchema, createYoga } from 'graphql-yoga'
import { ulid } from 'ulid'
import { WebSocketServer } from 'ws'
import { untilCount } from '../rig/time.ts'
import { listen } from './listen.ts'

const typeDefs = `
  scalar CronJobInput
  input CreateCronJobsInput { jobs: [CronJobInput!]! }
  type CronJob { id: ID!, name: String!, status: String!, nextFireAt: String }
  type UserError { code: String, field: String, message: String }
  type CreateCronJobsPayload { cronJobs: [CronJob!]!, userErrors: [UserError!] }
  type CronJobEvent { cursor: String!, cronJob: CronJob! }
  type Query { eventCursor: String! }
  type Mutation { createCronJobs(input: CreateCronJobsInput!): CreateCronJobsPayload! }
  type Subscription { cronJobChanged(after: String): CronJobEvent! }
`

/** The same mutation and subscription as cronfire's, published in memory, with no tokens and nothing stored. */
export default async function openPlainYoga(_settings: object) {
  // Each subscriber is a listener, and Node takes more than ten for a leak.
  setMaxListeners(0)
  const pubSub = createPubSub<{ changed: [object] }>()
  let cursor = 0
  let subscribers = 0

  function create({ name }: { name: string }) {
    const cronJob = { id: `job_${ulid()}`, name, status: 'ACTIVE', nextFireAt: new Date().toISOString() }
    pubSub.publish('changed', { cronJobChanged: { cursor: ++cursor, cronJob } })
    return cronJob
  }

  function subscribe() {
    subscribers++
    return pubSub.subscribe('changed')
  }

  const schema = createSchema({
    typeDefs,
    resolvers: {
      Query: { eventCursor: () => cursor },
      Mutation: { createCronJobs: (_, { input }) => ({ cronJobs: input.jobs.map(create) }) },
      Subscription: { cronJobChanged: { subscribe } },
    },
  })
  const yoga = createYoga({ schema })
  const { server, origin } = await listen(yoga)
  useServer({ schema }, new WebSocketServer({ server, path: '/graphql' }))
  return {
    url: () => origin,
    subscribed: (count: number) => untilCount('subscriptions began', count, async () => subscribers),
  }
}
