import { randomBytes } from 'node:crypto'
import { closeSync, openSync, readdirSync, rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { hostname, tmpdir } from 'node:os'
import { join } from 'node:path'
import { messageOf } from '../errors.ts'

export interface WorkerName {
  name: string
  release(): void
}

/**
 * Takes over the name of a dead process of this agent, so that the server ends its runs at once, or else makes
 * a new one. A name is an empty, locked file: the system frees the lock when its holder dies and never before,
 * so two live processes cannot share a name.
 */
export function holdWorkerName(agentId: string, warn: (error: Error) => void): WorkerName {
  const prefix = `cronfire-worker-${encodeURIComponent(agentId)}-`
  const nameOf = (suffix: string) => `${hostname()}-${suffix}`
  const newSuffix = () => randomBytes(4).toString('hex')

  function hold(suffix: string, flags: string): WorkerName | undefined {
    const { tryLock } = createRequire(import.meta.url)('fs-native-extensions') as { tryLock(fd: number): boolean }
    const path = join(tmpdir(), prefix + suffix)
    const fd = openSync(path, flags, 0o600)
    if (!tryLock(fd)) return void closeSync(fd)
    const release = () => {
      rmSync(path, { force: true })
      closeSync(fd)
    }
    return { name: nameOf(suffix), release }
  }

  try {
    for (const file of readdirSync(tmpdir()).filter((file) => file.startsWith(prefix))) {
      try {
        const inherited = hold(file.slice(prefix.length), 'r+')
        if (inherited) return inherited
      } catch {
        // It is another user's, or was released just now.
      }
    }
    for (;;) {
      const fresh = hold(newSuffix(), 'wx')
      if (fresh) return fresh
    }
  } catch (error) {
    warn(new Error(`Set workerName, or a crash is noticed only by its silence: ${messageOf(error)}`))
    return { name: nameOf(newSuffix()), release() {} }
  }
}
