import { Client, type CombinedError, cacheExchange, mapExchange, subscriptionExchange } from 'urql'
import { authorizationOf, refuseToken } from './credentials.ts'
import { post } from './post.ts'
import { session } from './session.ts'
import { openSocket } from './socket.ts'
import { createStore } from './store.ts'
import { chooseTenant, chosenTenant } from './tenant.ts'

export const hasCode = (error: CombinedError | undefined, ...codes: string[]) =>
  error?.graphQLErrors.some(({ extensions }) => codes.includes(String(extensions.code))) ?? false

export const explain = (error: CombinedError) => error.graphQLErrors[0]?.message ?? 'The server could not be reached.'

/** The tenant has been deleted, or this token may not enter it. */
const isAboutTenant = ({ graphQLErrors }: CombinedError) =>
  graphQLErrors.some(({ message }) => message.includes('Cronfire-Tenant'))

/** Queries and mutations go over HTTP, subscriptions over one WebSocket. */
function connect(token: string, tenant: string | null) {
  const authorization = () => authorizationOf(token)
  const refuse = () => refuseToken(token)
  const place: Record<string, string> = tenant === null ? {} : { 'cronfire-tenant': tenant }
  const socket = openSocket(authorization, place, refuse)

  const client = new Client({
    url: '/graphql',
    // Going back shows the last answer at once, and then the current one.
    requestPolicy: 'cache-and-network',
    exchanges: [
      cacheExchange,
      mapExchange({
        onError(error, { kind }) {
          if (tenant && tenant === chosenTenant.get().key && isAboutTenant(error)) return chooseTenant(null, tenant)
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
                : post(authorization, place, request, sink),
          }),
        }),
      }),
    ],
  })
  return { token, tenant, client, close: socket.close }
}

/** Each token and tenant has a client of its own, so that nothing cached outlives a sign-out or a switch. */
export const api = createStore<ReturnType<typeof connect> | null>(null)

export function followSession() {
  const { token } = session.get()
  const { key: tenant, lost } = chosenTenant.get()
  if (!token && (tenant || lost)) return chooseTenant(null)
  if (token === api.get()?.token && tenant === api.get()?.tenant) return
  api.get()?.close()
  api.set(token ? connect(token, tenant) : null)
}
