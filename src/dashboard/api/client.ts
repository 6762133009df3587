import { Client, type CombinedError, cacheExchange, mapExchange, subscriptionExchange } from 'urql'
import { authorizationOf, refuseToken } from './credentials.ts'
import { post } from './post.ts'
import { session } from './session.ts'
import { openSocket } from './socket.ts'
import { createStore } from './store.ts'

export const hasCode = (error: CombinedError | undefined, ...codes: string[]) =>
  error?.graphQLErrors.some(({ extensions }) => codes.includes(String(extensions.code))) ?? false

export const explain = (error: CombinedError) => error.graphQLErrors[0]?.message ?? 'The server could not be reached.'

/** Queries and mutations go over HTTP, subscriptions over one WebSocket. */
function connect(token: string) {
  const authorization = () => authorizationOf(token)
  const refuse = () => refuseToken(token)
  const socket = openSocket(authorization, refuse)

  const client = new Client({
    url: '/graphql',
    // Going back shows the last answer at once, and then the current one.
    requestPolicy: 'cache-and-network',
    exchanges: [
      cacheExchange,
      mapExchange({
        onError(error, { kind }) {
          if (!hasCode(error, 'UNAUTHENTICATED')) return
          // The socket's token may only have been outlived by a newer one.
          if (kind === 'subscription') socket.reopen()
          else refuse()
        },
      }),
      subscriptionExchange({
        enableAllOperations: true,
        forwardSubscription: (request, { kind }) => ({
          subscribe: (sink) => ({
            unsubscribe:
              kind === 'subscription'
                ? socket.subscribe({ ...request, query: request.query ?? '' }, sink)
                : post(authorization, request, sink),
          }),
        }),
      }),
    ],
  })
  return { token, client, close: socket.close }
}

/** Each token has a client of its own, so that nothing cached outlives a sign-out. */
export const api = createStore<ReturnType<typeof connect> | null>(null)

export function followSession() {
  const { token } = session.get()
  if (token === api.get()?.token) return
  api.get()?.close()
  api.set(token ? connect(token) : null)
}
