import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http'
import type { ExecutionArgs, ExecutionResult, GraphQLError } from 'graphql'
import { createYoga, type Plugin } from 'graphql-yoga'
import { MINUTE } from '../domain/time.ts'
import type { Api } from '../graphql/api.ts'
import type { Call } from '../graphql/call.ts'
import type { Prepared } from '../graphql/documents.ts'
import { apiError } from '../graphql/errors.ts'
import { type Admitted, accountOf } from '../graphql/limits/admission.ts'
import { anonymousLimits } from '../graphql/limits/limits.ts'
import { Reservation } from '../graphql/limits/memory.ts'
import { schema } from '../graphql/schema/index.ts'
import { Subscription } from '../graphql/subscription.ts'
import { onResponseEnd, readBody } from './body.ts'
import { parseKeepingDigits, withExactStringify } from './digits.ts'
import { graphiql, renderGraphiQL } from './graphiql.ts'
import { isListedOrigin } from './origins.ts'
import { httpFormOf } from './reply.ts'
import { oneByOne } from './streaming.ts'

/** Yoga hands this object to each hook of a request. The fields after `res` are filled in as it goes. */
interface Exchange {
  req: IncomingMessage
  res: ServerResponse
  admitted: Admitted
  reservation: Reservation
  prepared: Prepared
}

const CORS = { credentials: false, methods: ['GET', 'POST'], exposedHeaders: ['retry-after'] }

/** Tells Yoga the HTTP status. `spec` keeps it at 200 for clients that accept only application/json. */
function marked(error: GraphQLError): GraphQLError {
  error.extensions.http = httpFormOf(error) ?? { status: 400, spec: true }
  return error
}

function withStatus(result: ExecutionResult): ExecutionResult {
  for (const error of result.errors ?? []) if (!('data' in result) || httpFormOf(error)) marked(error)
  return result
}

function callOf({ contextValue, document, operationName, variableValues: variables }: ExecutionArgs): Call {
  const { req, res, admitted, reservation, prepared } = contextValue as Exchange
  const onClose = (listener: () => void) => onResponseEnd(req, res, listener)
  return { principal: admitted.principal, prepared, document, operationName, variables, reservation, onClose }
}

/** Admits the caller, and only then reads the body, as far as the limits for that caller go. */
async function receive(api: Api, exchange: Exchange): Promise<string | undefined> {
  const { req, res } = exchange
  const admitted = await api.admission.admit(
    req.headers.authorization,
    req.socket.remoteAddress,
    req.headers['cronfire-tenant'],
  )
  const reservation = new Reservation(api.memory, accountOf(admitted.principal))
  Object.assign(exchange, { admitted, reservation })
  onResponseEnd(req, res, () => reservation.release())
  if (req.method !== 'POST') return undefined
  const { limits } = admitted.documents
  // A form's variables are percent-encoded, so they cannot be weighed before they are parsed.
  const isForm = req.headers['content-type']?.includes('urlencoded') && admitted.principal
  return readBody(req, isForm ? { ...limits, bytes: anonymousLimits.bytes } : limits, reservation)
}

function executionPlugin(api: Api): Plugin<Exchange, Exchange> {
  return {
    onRequestParse({ requestParser, setRequestParser, serverContext, fetchAPI }) {
      if (!requestParser) return
      setRequestParser(async (request) => {
        const body = await receive(api, serverContext).catch((error: unknown) => {
          throw marked(api.refusal(error))
        })
        const { url, method, headers } = request
        const read = body === undefined ? request : new fetchAPI.Request(url, { method, headers, body })
        return parseKeepingDigits(requestParser, read, body).catch((error: unknown) => {
          if (!(error instanceof SyntaxError)) throw error
          throw marked(apiError('BAD_REQUEST', 'The parameter extensions or variables is not valid JSON.'))
        })
      })
    },
    onParse: ({ context, extendContext, setParseFn }) =>
      setParseFn((source) => {
        try {
          const text = typeof source === 'string' ? source : source.body
          const prepared = context.admitted.documents.prepare(text, context.reservation)
          extendContext({ prepared })
          return prepared.document
        } catch (error) {
          throw marked(api.refusal(error))
        }
      }),
    onValidate: ({ context, setValidationFn }) => setValidationFn(() => context.prepared.errors),
    onExecute: ({ setExecuteFn }) =>
      setExecuteFn(async (args: ExecutionArgs) => {
        const result = await api.execute(callOf(args))
        // An answer that nobody reads must not hold its memory for ever.
        ;(args.contextValue as Exchange).res.setTimeout(MINUTE)
        return withExactStringify(withStatus(result))
      }),
    onSubscribe: ({ setSubscribeFn }) =>
      setSubscribeFn(async (args: ExecutionArgs) => {
        const { req, res } = args.contextValue as Exchange
        // Cut off, not completed, so that the client knows to reconnect.
        onResponseEnd(
          req,
          res,
          api.onDrain(() => res.destroy()),
        )
        const lastEventId = req.headers['last-event-id']?.toString() || undefined
        const result = await api.subscribe({ ...callOf(args), lastEventId })
        return result instanceof Subscription ? oneByOne(result, req.headers.accept) : withStatus(result)
      }),
  }
}

/** GraphQL over HTTP and SSE. Yoga speaks the protocol; parsing and execution are shared with WebSockets. */
export function graphqlOverHttp(api: Api): RequestListener {
  const { corsOrigins } = api.services.settings
  // Given the list itself, Yoga would answer other origins with `null`, which lets sandboxed pages in.
  const isListed = (origin: string | null) => isListedOrigin(api.services.settings, origin)
  return createYoga<Exchange>({
    schema,
    plugins: [executionPlugin(api)],
    cors: corsOrigins.length > 0 && ((request) => isListed(request.headers.get('origin')) && CORS),
    graphiql,
    renderGraphiQL,
    maskedErrors: { isDev: false },
    logging: false,
    landingPage: false,
    maxRequestBodySize: false,
    multipart: false,
    parserAndValidationCache: false,
  })
}
