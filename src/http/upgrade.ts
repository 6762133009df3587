import { IncomingMessage } from 'node:http'

/**
 * Node hands every request with an `Upgrade` header to the WebSocket server, and before version 22 has no option to
 * choose. Java and `curl --http2` offer HTTP/2 that way, and expect a plain answer from a server that declines.
 */
export class WebSocketOnlyUpgrade extends IncomingMessage {
  declare private isUpgradeOffered: boolean

  get upgrade(): boolean {
    return this.isUpgradeOffered && (this.method === 'CONNECT' || this.headers.upgrade?.toLowerCase() === 'websocket')
  }

  set upgrade(isOffered: boolean) {
    this.isUpgradeOffered = isOffered
  }
}
