import { CloseCode, createClient } from 'graphql-ws'
import { createStore } from './store.ts'

export const connection = createStore<'connecting' | 'live' | 'lost'>('connecting')

const PING_MS = 10_000
const LONGEST_RETRY_MS = 5000

/** Opens the WebSocket that carries all subscriptions, and reopens it for as long as it takes. */
export function openSocket(authorization: string, onRefused: () => void) {
  let open = true
  let pongTimer: number | undefined
  connection.set('connecting')

  const socket = createClient({
    url: `${location.origin.replace(/^http/, 'ws')}/graphql`,
    connectionParams: { authorization },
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

  function close() {
    open = false
    // Rejects if the socket was down, which is as closed as it gets.
    Promise.resolve(socket.dispose()).catch(() => {})
  }
  return { subscribe: socket.subscribe, close }
}
