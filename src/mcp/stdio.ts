import { createInterface } from 'node:readline'
import type { Transport } from '@modelcontextprotocol/server'
import { stringifyJson } from '../json.ts'
import { parseMessage } from './message.ts'

/** Like the SDK's transport, but numbers keep their digits. */
export function stdioTransport(): Transport {
  const transport: Transport = {
    async start() {
      createInterface(process.stdin).on('line', (line) => {
        try {
          transport.onmessage?.(parseMessage(line))
        } catch (error) {
          transport.onerror?.(error as Error)
        }
      })
    },
    send: (message) => new Promise((resolve) => process.stdout.write(`${stringifyJson(message)}\n`, () => resolve())),
    close: async () => transport.onclose?.(),
  }
  return transport
}
