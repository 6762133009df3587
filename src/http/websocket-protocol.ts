import type { ExecutionArgs } from 'graphql'
import { type Context, makeServer } from 'graphql-ws'
import { SECOND } from '../domain/time.ts'
import type { Api } from '../graphql/api.ts'
import type { Call } from '../graphql/call.ts'
import { LimitError } from '../graphql/limits/limits.ts'
import type { Lease } from '../graphql/limits/memory.ts'
import { schema } from '../graphql/schema/index.ts'
import { Subscription } from '../graphql/subscription.ts'
import { sentDirectly } from './streaming.ts'

const TRY_AGAIN_LATER = 1013

export interface Connection {
  address: string | undefined
  authorization?: string
  /** Set while the token is known to be valid. */
  principalId?: string
  /** The message in hand. graphql-ws calls `onSubscribe` before it turns to the next. */
  message?: { lease: Lease; weight: number }
  closed: Set<() => void>
  isOpen(): boolean
  /** Returns a promise while the client is behind. */
  send(message: string): Promise<void> | undefined
  close(code: number, reason: string): void
}

type Operation = Call & { id: string; connection: Connection }

function authorizationOf({ connectionParams = {} }: Context): string | undefined {
  const [, value] = Object.entries(connectionParams ?? {}).find(([key]) => key.toLowerCase() === 'authorization') ?? []
  return typeof value === 'string' ? value : undefined
}

/** Without a token only introspection answers, as over HTTP. False only for a token that is known to be bad. */
async function signIn(api: Api, connection: Connection): Promise<boolean> {
  try {
    connection.principalId = (await api.authenticator.authenticate(connection.authorization, connection.address))?.id
    return connection.authorization === undefined || connection.principalId !== undefined
  } catch (error) {
    if (!(error instanceof LimitError)) return true
    connection.close(TRY_AGAIN_LATER, api.refusal(error).message)
    return false
  }
}

/** The protocol's messages, turned into calls of the API. */
export function protocolServer(api: Api) {
  const callOf = ({ contextValue }: ExecutionArgs) => contextValue as Operation
  return makeServer<Record<string, unknown>, Connection>({
    // The default of three seconds would blame the client for a stall of the server.
    connectionInitWaitTimeout: 30 * SECOND,
    onConnect(context) {
      context.extra.authorization = authorizationOf(context)
      return signIn(api, context.extra)
    },
    async onSubscribe({ extra: connection }, id, { query, operationName, variables }) {
      const { message, closed, isOpen } = connection
      try {
        if (!message) throw new Error('An operation came without a message')
        const { lease, weight } = message
        lease.take(weight)
        const { principal, documents } = await api.admission.admit(connection.authorization, connection.address)
        connection.principalId = principal?.id
        const prepared = documents.prepare(query, lease)
        const { document, errors } = prepared
        if (errors.length > 0) return errors.map((error) => api.refusal(error))
        const onClose: Call['onClose'] = (listener, done) => {
          if (!isOpen()) return listener()
          closed.add(listener)
          done.addEventListener('abort', () => closed.delete(listener))
        }
        const contextValue: Operation = {
          id,
          connection,
          principal,
          prepared,
          document,
          operationName,
          variables,
          lease,
          onClose,
        }
        return { schema, document, operationName, contextValue }
      } catch (error) {
        return [api.refusal(error)]
      }
    },
    async execute(args) {
      const call = callOf(args)
      const result = await api.execute(call)
      return sentDirectly(
        { sendTo: async (sink) => void (await sink([result])), end() {} },
        call.id,
        call.connection.send,
      )
    },
    async subscribe(args) {
      const call = callOf(args)
      const result = await api.subscribe(call)
      return result instanceof Subscription ? sentDirectly(result, call.id, call.connection.send) : result
    },
  })
}
