import { createInterface } from 'node:readline'
import { deserializeMessage, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js'
import { parseJson } from '../json.ts'

function messageOf(line: string): JSONRPCMessage {
  const message = deserializeMessage(line)
  if (!('method' in message) || !message.params?.arguments) return message
  const { params } = parseJson(line) as { params: { arguments: unknown } }
  return { ...message, params: { ...message.params, arguments: params.arguments } }
}

/** Like the SDK's transport, but the numbers in a tool's arguments keep their digits. */
export function stdioTransport(): Transport {
  const transport: Transport = {
    async start() {
      createInterface(process.stdin).on('line', (line) => {
        try {
          transport.onmessage?.(messageOf(line))
        } catch (error) {
          transport.onerror?.(error as Error)
        }
      })
    },
    send: (message) => new Promise((resolve) => process.stdout.write(serializeMessage(message), () => resolve())),
    close: async () => transport.onclose?.(),
  }
  return transport
}
