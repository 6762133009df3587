import { spawn, spawnSync } from 'node:child_process'
import { closeSync, constants as flags, mkdtempSync, openSync, rmSync } from 'node:fs'
import { Socket } from 'node:net'
import { constants, tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Readable, Writable } from 'node:stream'
import { finished } from 'node:stream/promises'
import { StringDecoder } from 'node:string_decoder'
import type { Io } from '../output/terminal.ts'

const PASSED_ON = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2'] as const

/** Node's own pipes are sockets, on which `echo > /dev/stderr` fails. Where no others can be made, they must do. */
function realPipes(): { reader: Readable; fd: number }[] {
  try {
    const directory = mkdtempSync(join(tmpdir(), 'cronfire-'))
    try {
      const paths = ['out', 'err'].map((name) => join(directory, name))
      spawnSync('mkfifo', paths, { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } })
      return paths.map((path) => ({
        reader: new Socket({ fd: openSync(path, flags.O_RDONLY | flags.O_NONBLOCK), writable: false }),
        fd: openSync(path, flags.O_WRONLY),
      }))
    } finally {
      rmSync(directory, { recursive: true })
    }
  } catch {
    return []
  }
}

async function copy(from: Readable | null, to: Writable, onText: (text: string) => void): Promise<void> {
  if (!from) return
  const decoder = new StringDecoder()
  from.on('data', (chunk) => onText(decoder.write(chunk))).pipe(to, { end: false })
  // The command learns that its reader has left, as it would without us.
  to.once('error', () => from.destroy())
  await finished(from).catch(() => {})
}

/**
 * Starts a command with our input, variables and signals, and passes its output on unchanged. `exited` gives its exit
 * code as a shell would. `drained` may come much later, if the command leaves a process in the background.
 */
export function runCommand([program = '', ...args]: string[], io: Io, onText: (text: string) => void) {
  const [out, err] = realPipes()
  const child = spawn(program, args, { env: io.env, stdio: ['inherit', out?.fd ?? 'pipe', err?.fd ?? 'pipe'] })
  for (const pipe of [out, err]) if (pipe) closeSync(pipe.fd)
  const passOn = (signal: NodeJS.Signals) => child.kill(signal)
  for (const signal of PASSED_ON) process.on(signal, passOn)

  const exited = new Promise<number>((resolve) => {
    child.on('exit', (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)))
    child.on('error', ({ code }: NodeJS.ErrnoException) => {
      if (child.pid) return
      const text = `cronfire wrap: cannot run ${program} (${code})\n`
      io.stderr.write(text)
      onText(text)
      resolve(code === 'ENOENT' ? 127 : 126)
    })
  }).finally(() => {
    for (const signal of PASSED_ON) process.off(signal, passOn)
  })
  const copies = [
    copy(out?.reader ?? child.stdout, io.stdout, onText),
    copy(err?.reader ?? child.stderr, io.stderr, onText),
  ]
  return { exited, drained: Promise.all(copies) }
}
