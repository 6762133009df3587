import type { ExecutionResult, SubscriptionOperation } from 'urql'
import { parseJson, stringifyJson } from '../../json.ts'

type Sink = { next: (result: ExecutionResult) => void; error: (error: unknown) => void; complete: () => void }

/** Sends an operation over HTTP, and gives a way to abort it. urql's own fetch rounds long numbers and sorts keys. */
export function post(
  authorization: () => Promise<string>,
  headers: Record<string, string>,
  request: SubscriptionOperation,
  sink: Sink,
) {
  const abort = new AbortController()

  async function send() {
    const response = await fetch('/graphql', {
      method: 'POST',
      headers: {
        ...headers,
        authorization: await authorization(),
        'content-type': 'application/json',
        accept: 'application/graphql-response+json',
      },
      body: stringifyJson(request),
      signal: abort.signal,
    })
    const result = parseJson(await response.text()) as ExecutionResult
    // A proxy may answer in JSON of its own.
    if (!result.data && !Array.isArray(result.errors)) throw new Error(`HTTP ${response.status}`)
    sink.next(result)
    sink.complete()
  }

  send().catch((error) => abort.signal.aborted || sink.error(error))
  return () => abort.abort()
}
