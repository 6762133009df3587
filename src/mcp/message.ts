import { deserializeMessage, type JSONRPCMessage } from '@modelcontextprotocol/server'
import { parseJson } from '../json.ts'

/** As the SDK reads a message, but the numbers in a tool's arguments keep their digits. */
export function parseMessage(text: string): JSONRPCMessage {
  const message = deserializeMessage(text)
  if (!('method' in message) || !message.params?.arguments) return message
  const { params } = parseJson(text) as { params: { arguments: unknown } }
  return { ...message, params: { ...message.params, arguments: params.arguments } }
}
