import type { Attempt } from '../../domain/task/attempt.ts'
import type { Sending } from '../handler.ts'
import { Connections } from './connections.ts'
import { createDialer } from './dialer.ts'
import { Exchange } from './exchange.ts'
import type { AddressGuard } from './guard.ts'
import type { ProxySettings } from './proxy.ts'
import { toDispatch, type WebhookRequest } from './request.ts'
import { BAD_URL } from './url.ts'

export type WebhookSender = {
  /** Makes one try, at once: the caller bounds concurrency, and decides on retries. */
  send(request: WebhookRequest): Sending
  /** Ends the tries that are open, as `abort` does, and closes every connection. */
  close(): Promise<void>
}

export function createWebhookSender(guard: AddressGuard, proxies: ProxySettings): WebhookSender {
  const connections = new Connections(createDialer(guard, proxies))
  let closed = false

  function send(request: WebhookRequest): Sending {
    if (closed) return notSent({ kind: 'retry', error: 'The server is stopping' })
    const dispatch = request.dispatch ?? toDispatch(request)
    if (!dispatch) return notSent({ kind: 'invalid', error: BAD_URL })
    const { origin, options } = dispatch
    const connection = request.isLastTry ? connections.takeFresh(origin) : connections.take(origin)
    let exchange: Exchange
    const outcome = new Promise<Attempt>((settle) => {
      exchange = new Exchange(connections, connection, request, settle)
      connection.client.dispatch(options, exchange)
    })
    return { outcome, abort: () => exchange.abort() }
  }

  function close(): Promise<void> {
    closed = true
    return connections.close()
  }

  return { send, close }
}

function notSent(attempt: Attempt): Sending {
  return { outcome: Promise.resolve(attempt), abort() {} }
}
