import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http'
import type { ExecutionArgs, ExecutionResult, GraphQLError } from 'graphql'
import { createYoga, type Plugin } from 'graphql-yoga'
import type { Api, Call } from '../graphql/api.ts'
import { schema } from '../graphql/schema/index.ts'
import { graphiql, renderGraphiQL } from './graphiql.ts'

interface NodeContext {
  req: IncomingMessage
  res: ServerResponse
}

const statusByCode: Record<string, number> = { UNAUTHENTICATED: 401, UNAVAILABLE: 503 }

/** Tells Yoga the HTTP status. `spec` keeps it at 200 for clients that accept only application/json. */
function withStatus(result: ExecutionResult): ExecutionResult {
  const mark = (error: GraphQLError) => {
    const status = statusByCode[String(error.extensions.code)]
    if (status) error.extensions.http = { status }
    else if (!('data' in result)) error.extensions.http = { status: 400, spec: true }
  }
  result.errors?.forEach(mark)
  return result
}

function callOf({ contextValue, document, operationName, variableValues }: ExecutionArgs): Call {
  const { req, res } = contextValue as NodeContext
  return {
    document,
    operationName,
    variables: variableValues,
    authorization: req.headers.authorization,
    onClose: (listener) => (res.closed ? listener() : res.once('close', listener)),
  }
}

/** GraphQL over HTTP and SSE. Yoga speaks the protocol; parsing and execution are shared with WebSockets. */
export function graphqlOverHttp(api: Api): RequestListener {
  const { corsOrigins } = api.services.settings
  const execution: Plugin = {
    onParse: ({ setParseFn }) =>
      setParseFn((source) => api.documents.parse(typeof source === 'string' ? source : source.body)),
    onValidate: ({ setValidationFn }) => setValidationFn((_, document) => api.documents.validate(document)),
    onExecute: ({ setExecuteFn }) => setExecuteFn(async (args) => withStatus(await api.execute(callOf(args)))),
    onSubscribe: ({ setSubscribeFn }) =>
      setSubscribeFn(async (args: ExecutionArgs) => {
        const { res } = args.contextValue as NodeContext
        // Cut off, not completed, so that the client knows to reconnect.
        res.once(
          'close',
          api.onDrain(() => res.destroy()),
        )
        const result = await api.subscribe(callOf(args))
        return Symbol.asyncIterator in result ? result : withStatus(result)
      }),
  }
  return createYoga<NodeContext>({
    schema,
    plugins: [execution],
    cors: corsOrigins.length > 0 && { origin: corsOrigins, credentials: false, methods: ['GET', 'POST'] },
    graphiql,
    renderGraphiQL,
    maskedErrors: { isDev: false },
    logging: false,
    landingPage: false,
    multipart: false,
    parserAndValidationCache: false,
  })
}
