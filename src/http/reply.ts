import type { ServerResponse } from 'node:http'

export function reply(response: ServerResponse, status: number, text: string, headers = {}): void {
  response
    .writeHead(status, { 'content-type': 'text/plain; charset=utf-8', 'cache-control': 'no-store', ...headers })
    .end(`${text}\n`)
}
