import { type ChildProcess, fork } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { createBirpc } from 'birpc'
import type { Scope } from './scope.ts'

export async function stop(child: ChildProcess) {
  if (!child.pid || child.exitCode !== null || child.signalCode !== null) return
  const timer = setTimeout(() => child.kill('SIGKILL'), 30_000)
  child.kill('SIGTERM')
  await once(child, 'exit')
  clearTimeout(timer)
}

/** The first match of `pattern` in what the child prints. Later output is read and dropped. */
export function printed(child: ChildProcess, pattern: RegExp) {
  return new Promise<string>((resolve, reject) => {
    if (!child.stdout) throw new Error('The output of the process is not piped')
    child.once('error', reject)
    child.once('exit', (code) => reject(new Error(`${child.spawnargs.join(' ')} ended with code ${code}`)))
    createInterface(child.stdout).on('line', (line) => {
      const match = pattern.exec(line)
      if (match) resolve(match[0])
    })
  })
}

type Opener = (settings: never) => Promise<object>

/** Calls the default export of a module in a process of its own, and gives remote access to what it returns. */
export async function startProcess<Open extends Opener>(scope: Scope, module: string, settings: Parameters<Open>[0]) {
  const child = fork(new URL('host.ts', import.meta.url), [module, JSON.stringify(settings)], {
    execArgv: ['--import', import.meta.resolve('tsx')],
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
    serialization: 'advanced',
    env: { ...process.env, TZ: 'UTC' },
  })
  scope.defer(() => stop(child))
  await printed(child, /^ready$/)
  const remote = createBirpc<Awaited<ReturnType<Open>>>(
    {},
    { post: (message) => child.send(message), on: (receive) => child.on('message', receive), timeout: -1 },
  )
  child.once('exit', (code) => remote.$close(new Error(`${module} ended with code ${code}`)))
  return { remote, pid: Number(child.pid) }
}
