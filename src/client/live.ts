// `cronfire/live`. It runs in browsers, and imports nothing but graphql-ws, so that it can also be copied.
import {
  type Client,
  type ClientOptions,
  CloseCode,
  createClient,
  type FormattedExecutionResult,
  type Sink,
  type SubscribePayload,
} from 'graphql-ws'

const PING_MS = 15_000

export interface LiveOptions extends Omit<ClientOptions, 'connectionParams'> {
  /** A function is asked before each connection, so it can replace a token that has expired. */
  token: string | (() => string | Promise<string>)
  /** The key of the tenant to act in. */
  tenant?: string
}

type Result = FormattedExecutionResult<Record<string, unknown>, unknown>

/** A graphql-ws client that connects again until its token is refused. */
function createPatientClient({ token, tenant, ...options }: LiveOptions): Client {
  const client = createClient({
    retryAttempts: Infinity,
    retryWait: (retries) =>
      new Promise((resolve) => setTimeout(resolve, Math.min(500 * 2 ** retries, 5000) * (0.5 + Math.random() / 2))),
    shouldRetry: (event) => (event as { code?: number }).code !== CloseCode.Forbidden,
    keepAlive: PING_MS,
    connectionAckWaitTimeout: PING_MS,
    ...options,
    async connectionParams() {
      try {
        return { authorization: `Bearer ${typeof token === 'function' ? await token() : token}`, tenant }
      } catch (error) {
        // Whatever gives out tokens may be away for a while too.
        options.on?.error?.(error)
        client.terminate()
      }
    },
  })
  // A connection can die without closing; only a missing answer shows it.
  let deadline: ReturnType<typeof setTimeout> | undefined
  client.on('ping', (received) => {
    if (!received) deadline = setTimeout(client.terminate, PING_MS)
  })
  for (const event of ['message', 'closed'] as const) client.on(event, () => clearTimeout(deadline))
  return client
}

/**
 * A graphql-ws client for Apollo, urql or Relay. A subscription that has the variable `$after` and selects `cursor`
 * goes on behind its last event after a lost connection or an expired token, so it misses and repeats nothing.
 */
export function createLiveClient(options: LiveOptions): Client {
  const client = createPatientClient(options)

  function subscribe(payload: SubscribePayload, sink: Sink<Result>): () => void {
    const resumes = /(^|\})\s*subscription\b/m.test(payload.query) && /\$after\b/.test(payload.query)
    // graphql-ws sends this very object again when it reconnects.
    const variables = { ...payload.variables }
    let leave = () => {}

    /** Takes the place of the operation before it, which is not heard from again. */
    function run(operation: SubscribePayload, next: Sink<Result>['next']): void {
      leave()
      let isCurrent = true
      const unsubscribe = client.subscribe(operation, {
        next(result) {
          if (result.errors?.[0]?.extensions?.code !== 'UNAUTHENTICATED') return next(result)
          // The token was good when it connected. If there is no better one now, the next connection is refused.
          client.terminate()
          run(operation, next)
        },
        error: (error) => isCurrent && sink.error(error),
        complete: () => isCurrent && sink.complete(),
      })
      leave = () => {
        isCurrent = false
        unsubscribe()
      }
    }

    function follow(): void {
      run({ ...payload, variables }, (result) => {
        const event = Object.values(result.data ?? {})[0] as { cursor?: string } | undefined
        if (resumes && event && !event.cursor) {
          leave()
          return sink.error(new Error('A subscription with $after must select cursor, or it cannot be resumed.'))
        }
        if (resumes && event) variables.after = event.cursor
        sink.next(result)
      })
    }

    // Without a place to start from, what happens while it is cut off before its first event would be missed.
    if (!resumes || variables.after != null) follow()
    else {
      run({ query: '{ eventCursor }' }, (result) => {
        variables.after = result.data?.eventCursor
        follow()
      })
    }
    return () => leave()
  }

  async function* iterate(payload: SubscribePayload) {
    let leave = () => {}
    const results = new ReadableStream<Result>({
      start(queue) {
        const next = (result: Result) => queue.enqueue(result)
        leave = subscribe(payload, { next, error: (error) => queue.error(error), complete: () => queue.close() })
      },
    }).getReader()
    try {
      for (let read = await results.read(); !read.done; read = await results.read()) yield read.value
    } finally {
      leave()
    }
  }

  return { ...client, subscribe, iterate } as Client
}
