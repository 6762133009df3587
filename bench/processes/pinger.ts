import { connect } from 'node:net'
import { range } from '../rig/numbers.ts'
import { sleepUntil } from '../rig/time.ts'

interface Settings {
  port: number
  connections: number
  /** Each ping opens a connection of its own, as `curl` does without a proxy in between. */
  reconnects: boolean
}

/** Writes requests by hand, so that the server is what gets measured. */
export default async function openPinger({ port, connections, reconnects }: Settings) {
  function pingOver(next: () => string | undefined) {
    return new Promise<void>((resolve, reject) => {
      function open(first: string | undefined) {
        if (!first) return resolve()
        const socket = connect(port, '127.0.0.1').setEncoding('latin1').on('error', reject)
        const send = (path: string) => socket.write(`GET ${path} HTTP/1.1\r\nHost: cronfire\r\n\r\n`)
        socket.on('data', (reply: string) => {
          if (!reply.startsWith('HTTP/1.1 200') || !reply.endsWith('OK')) return reject(new Error(reply))
          const path = next()
          if (path && !reconnects) return send(path)
          socket.destroy()
          open(path)
        })
        send(first)
      }
      open(next())
    })
  }

  return {
    /** Pings each path once from `at` on, and returns when the last was answered. */
    async pingAll(paths: string[], at: number) {
      await sleepUntil(at)
      await Promise.all(range(connections).map(() => pingOver(() => paths.pop())))
      return Date.now()
    },
  }
}
