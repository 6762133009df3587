import { type ChildProcess, fork } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import type { Order } from './keeper/main.ts'

const ENTRY = import.meta.url.endsWith('.ts') ? './keeper/main-from-source.mjs' : './keeper/main.js'

interface Link {
  child: ChildProcess
  /** Those who wait for their orders to be taken, by path. */
  waiting: Map<unknown, () => void>
}

/** A runner's way to its keeper, which starts with the first command. */
export class KeeperProcess {
  #link?: Link

  /** Resolves once the keeper holds the command's lock, or never will. */
  start(order: Order): Promise<void> {
    if (!this.#link?.child.connected) this.#link = this.#fork()
    const { child, waiting } = this.#link
    return new Promise((resolve) => {
      waiting.set(order.path, resolve)
      child.send(order, (error) => error && resolve())
    })
  }

  /** The keeper then ends with its last command. */
  leave(): void {
    if (this.#link?.child.connected) this.#link.child.disconnect()
  }

  #fork(): Link {
    // A session of its own keeps the terminal's Ctrl-C from it, and its environment holds no token.
    const child = fork(fileURLToPath(new URL(ENTRY, import.meta.url)), {
      cwd: '/',
      env: { PATH: [process.env.PATH, '/usr/bin:/bin'].filter(Boolean).join(':') },
      execArgv: [],
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    })
    const waiting: Link['waiting'] = new Map()
    const giveUp = () => {
      for (const resolve of waiting.values()) resolve()
    }
    child.on('message', (path) => {
      waiting.get(path)?.()
      waiting.delete(path)
    })
    child.on('error', giveUp).on('disconnect', giveUp).unref()
    return { child, waiting }
  }
}
