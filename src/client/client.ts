import type { ResultOf, VariablesOf } from '@graphql-typed-document-node/core'
import { type ClientOptions, connectionOf, type Document, textOf } from './connection.ts'
import { accepted } from './errors.ts'
import {
  mutationDocuments,
  queryDocuments,
  subscriptionDocuments,
  type UserErrorFragment,
} from './generated/graphql.ts'
import { type RequestOptions, request } from './request.ts'
import { type SubscribeOptions, subscribe } from './subscribe.ts'

type Queries = typeof queryDocuments
type Mutations = typeof mutationDocuments
type Subscriptions = typeof subscriptionDocuments

/** The value of a document's only root field. */
type Value<D> = ResultOf<D>[keyof ResultOf<D>]
type InputOf<D> = VariablesOf<D> extends { input: infer Input } ? Input : Record<string, never>
/** The first argument may be left out when nothing in it is required. */
type Arguments<First, Options> =
  Record<string, never> extends First ? [variables?: First, options?: Options] : [variables: First, options?: Options]

type QueryMethods = {
  [F in keyof Queries]: (...args: Arguments<VariablesOf<Queries[F]>, RequestOptions>) => Promise<Value<Queries[F]>>
}
type MutationMethods = {
  [F in keyof Mutations]: (...args: Arguments<InputOf<Mutations[F]>, RequestOptions>) => Promise<Value<Mutations[F]>>
}
type SubscriptionMethods = {
  [F in keyof Subscriptions]: (
    ...args: Arguments<VariablesOf<Subscriptions[F]>, SubscribeOptions>
  ) => AsyncGenerator<Value<Subscriptions[F]>, void>
}

interface Transport {
  /** Sends any query or mutation. GraphQL errors are thrown; `userErrors` stay in the result. */
  request<Result = unknown, Variables = Record<string, unknown>>(
    document: Document<Result, Variables>,
    variables?: NoInfer<Variables>,
    options?: RequestOptions,
  ): Promise<Result>
  /** Follows any subscription, from the first iteration on. */
  subscribe<Result extends object = object, Variables extends object = Record<string, unknown>>(
    document: Document<Result, Variables>,
    variables?: NoInfer<Variables>,
    options?: SubscribeOptions,
  ): AsyncGenerator<Result, void>
}

/** One method for each root field. A mutation takes its `input`, and throws its `userErrors` as a `RefusedError`. */
export interface Client extends Transport, QueryMethods, MutationMethods, SubscriptionMethods {}

export function createClient(options: ClientOptions): Client {
  const connection = connectionOf(options)
  return clientOver({
    request: async (document, variables, options) =>
      request(connection, { query: await textOf(document), variables }, options),
    subscribe: (document, variables, options) => subscribe(connection, document, variables, options),
  })
}

/** Adds the ready-made methods. */
export function clientOver(transport: Transport): Client {
  const query = <T>(field: string, document: string) =>
    async function query(variables?: object, options?: RequestOptions) {
      const result = await transport.request<Record<string, T>, object>(document, variables, options)
      return result[field] as T
    }
  const mutation = (field: string, document: string) => {
    const send = query<{ userErrors: UserErrorFragment[] }>(field, document)
    return async (input?: object, options?: RequestOptions) => accepted(await send({ input }, options))
  }
  const subscription = (field: string, document: string) =>
    async function* subscription(variables?: object, options?: SubscribeOptions) {
      for await (const result of transport.subscribe<Record<string, unknown>, object>(document, variables, options)) {
        yield result[field]
      }
    }

  return {
    ...transport,
    ...methods<QueryMethods>(queryDocuments, query),
    ...methods<MutationMethods>(mutationDocuments, mutation),
    ...methods<SubscriptionMethods>(subscriptionDocuments, subscription),
  }
}

function methods<Methods>(
  documents: Record<keyof Methods, object>,
  make: (field: string, document: string) => unknown,
) {
  const entries = Object.entries(documents).map(([field, document]) => [field, make(field, String(document))])
  return Object.fromEntries(entries) as Methods
}
