import { CloseCode, createClient } from 'graphql-ws'
import { createStore } from './store.ts'

export const connection = createStore<'connecting' | 'live' | 'lost'>('connecting')

const PING_MS = 10_000
const LONGEST_RETRY_MS = 5000

/** Opens the WebSocket that carries all subscriptions, and reopens it for as long as it takes. */
export function openSocket(
  authorization: () => Promise<string>,
  parameters: Record<string, string>,
  onRefused: () => void,
) {
  let open = true
  let waiting: Promise<string> | undefined
  let pongTimer: number | undefined
  connection.set('connecting')

  const socket = createClient({
    url: `${location.origin.replace(/^http/, 'ws')}/graphql`,
    async connectionParams() {
      waiting ??= authorizationOrRetry().finally(() => {
        waiting = undefined
      })
      return { ...parameters, authorization: await waiting }
    },
    lazy: false,
    keepAlive: PING_MS,
    retryAttempts: Number.POSITIVE_INFINITY,
    shouldRetry: () => open,
    retryWait: (retries) => new Promise((done) => setTimeout(done, Math.min(250 * 2 ** retries, LONGEST_RETRY_MS))),
    // `closed` has already told the user.
    onNonLazyError: () => {},
    on: {
      connected: () => connection.set('live'),
      closed(event) {
        clearTimeout(pongTimer)
        if (!open) return
        connection.set('lost')
        if (event instanceof CloseEvent && event.code === CloseCode.Forbidden) onRefused()
      },
      // A dropped network closes nothing; only a missing pong shows it.
      ping(received) {
        if (!received) pongTimer = window.setTimeout(socket.terminate, PING_MS)
      },
      pong: () => clearTimeout(pongTimer),
    },
  })

  /** graphql-ws would give up for good at a throw. Sockets that the server drops meanwhile share one wait. */
  async function authorizationOrRetry(): Promise<string> {
    while (open) {
      const value = await authorization().catch(() => connection.set('lost'))
      if (value) return value
      await new Promise((done) => setTimeout(done, LONGEST_RETRY_MS))
    }
    return ''
  }

  /** Signs in anew. */
  function reopen() {
    if (connection.get() === 'live') socket.terminate()
  }

  function close() {
    open = false
    // Rejects if the socket was down, which is as closed as it gets.
    Promise.resolve(socket.dispose()).catch(() => {})
  }
  return { subscribe: socket.subscribe, reopen, close }
}
