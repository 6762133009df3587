import { execFileSync, spawn } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import { chownSync, mkdtempSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** PostgreSQL and PgBouncer refuse to run as root. */
export function daemonUser() {
  if (process.getuid?.() !== 0) return undefined
  const id = (flag: string) => Number(execFileSync('id', [flag, 'postgres']))
  return { uid: id('-u'), gid: id('-g') }
}

export function daemonDirectory(name: string) {
  const directory = mkdtempSync(join(tmpdir(), `cronfire-${name}-`))
  const user = daemonUser()
  if (user) chownSync(directory, user.uid, user.gid)
  return directory
}

/** Below the ports that the system hands out, so that no other test's server gets it while this one restarts. */
export async function freePort(): Promise<number> {
  const port = randomInt(12_000, 32_000)
  const server = createServer().listen(port, '127.0.0.1')
  if (!(await once(server, 'listening').catch(() => null))) return freePort()
  await once(server.close(), 'close')
  return port
}

/** Resolves, once the program logs `ready`, to a function that signals it and waits for its end. */
export async function startDaemon(program: string, args: string[], ready: string) {
  // Without a valid locale in its environment, PostgreSQL does not start on macOS.
  const env = { ...process.env, LC_ALL: 'C' }
  const child = spawn(program, args, { ...daemonUser(), env, cwd: tmpdir(), stdio: ['ignore', 'ignore', 'pipe'] })
  const quit = () => child.kill('SIGQUIT')
  process.once('exit', quit)
  const closed = once(child, 'close').finally(() => process.off('exit', quit))

  await new Promise<void>((resolve, reject) => {
    let log = ''
    child.stderr.on('data', function watch(data) {
      log += data
      if (!log.includes(ready)) return
      child.stderr.off('data', watch).resume()
      resolve()
    })
    closed.then(() => reject(new Error(`${program} did not start:\n${log}`)), reject)
  })
  return async (signal: NodeJS.Signals) => {
    child.kill(signal)
    await closed
  }
}
