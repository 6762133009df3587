import { createMcpHandler } from '@modelcontextprotocol/server'
import type { Client } from '../client/index.ts'
import { createMcpServer } from './index.ts'
import { parseMessage } from './message.ts'

function messageIn(body: string) {
  try {
    return parseMessage(body)
  } catch {
    return undefined
  }
}

/** Answers one request with a server of its own, so that nothing is kept between two. */
export async function answerMcp(client: Client, request: Request, body: string): Promise<Response> {
  const parsedBody = messageIn(body)
  if (!parsedBody) {
    const error = { code: -32700, message: 'The body must be one JSON-RPC message.' }
    return Response.json({ jsonrpc: '2.0', id: null, error }, { status: 400 })
  }
  // The tools never change, so there is nothing to listen for, and every answer ends.
  return createMcpHandler(() => createMcpServer(client), { maxSubscriptions: 0 }).fetch(request, { parsedBody })
}
