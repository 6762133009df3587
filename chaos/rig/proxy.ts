import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'

/** A transaction that has written something announces it in the same message as its COMMIT. */
const WRITING_COMMIT = /NOTIFY .*COMMIT\0/

export type Loss = 'commit' | 'reply'

/** Stands between one node and PostgreSQL, and breaks their connections on demand. */
export async function startProxy(databaseUrl: string) {
  const { hostname, port } = new URL(databaseUrl)
  const sockets = new Set<Socket>()
  const state = {
    refusing: false,
    stalled: false,
    /** The next commits to cut: before PostgreSQL gets them, or after it has answered. */
    losses: [] as Loss[],
  }

  const server = createServer({ noDelay: true }, (node) => {
    if (state.refusing) return void node.resetAndDestroy()
    const database = connect({ host: hostname, port: Number(port), noDelay: true })
    let loss: Loss | undefined
    node.on('data', (data) => {
      if (state.losses.length > 0 && WRITING_COMMIT.test(data.toString('latin1'))) loss = state.losses.shift()
      if (loss === 'commit') node.destroy()
      else database.write(data)
    })
    database.on('data', (data) => (loss === 'reply' ? database.destroy() : node.write(data)))
    for (const [socket, other] of [[node, database] as const, [database, node] as const]) {
      sockets.add(socket)
      if (state.stalled) socket.pause()
      socket.on('error', () => {})
      socket.on('close', () => {
        sockets.delete(socket)
        other.destroySoon()
      })
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  /** Returns how many sockets it ended. */
  function cut(): number {
    const { size } = sockets
    for (const socket of sockets) socket.destroy()
    return size
  }

  return Object.assign(state, {
    url: Object.assign(new URL(databaseUrl), { port: (server.address() as AddressInfo).port }).href,
    cut,
    /** Holds all traffic back without closing anything, as a partition does. */
    stall(stalled: boolean) {
      state.stalled = stalled
      for (const socket of sockets) socket[stalled ? 'pause' : 'resume']()
    },
    /** Holds back for good the traffic of the connections that exist now, as a failover can. */
    silence() {
      for (const socket of sockets) socket.pause()
    },
    close() {
      server.close()
      cut()
    },
  })
}

export type DatabaseProxy = Awaited<ReturnType<typeof startProxy>>
