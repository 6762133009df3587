import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { once } from 'node:events'
import { Socket } from 'node:net'
import type { Readable } from 'node:stream'
import { pause } from '../client/backoff.ts'
import { messageOf } from '../client/errors.ts'
import type { HandlerResult, Run } from '../client/index.ts'
import { cronEnvironment } from './environment.ts'
import { endProcessGroup } from './process-group.ts'

const TAIL_LENGTH = 16_384
/** How long to read on after the shell has exited, in case something in the background holds its pipes open. */
const LAST_OUTPUT_MS = 1000

type Command = NonNullable<Run['command']>
type Verdict = Pick<HandlerResult, 'status' | 'summary'>

/** Runs one command as cron would. */
export async function runCommand({ command, signal, progress }: Pick<Run, 'command' | 'signal' | 'progress'>) {
  if (!command) throw new Error('The runner runs command targets only.')
  signal.throwIfAborted()
  const { child, pid } = await start(command)
  const stdout = keepTail(child.stdout, progress)
  const stderr = keepTail(child.stderr, progress)
  const exited = new AbortController()
  const closed = new AbortController()
  child.once('exit', () => exited.abort()).once('close', () => closed.abort())
  // A command need not read its input.
  child.stdin.on('error', () => {}).end(command.stdin ?? '')

  await pause((command.timeoutSeconds || Number.POSITIVE_INFINITY) * 1000, AbortSignal.any([signal, exited.signal]))
  const cutShort = exited.signal.aborted ? undefined : whyCutShort(command, signal)
  if (cutShort) await endProcessGroup(pid)
  await pause(LAST_OUTPUT_MS, closed.signal)
  for (const pipe of [child.stdin, child.stdout, child.stderr]) if (pipe instanceof Socket) pipe.unref()

  const output = { exitCode: child.exitCode, signal: child.signalCode, stdout: stdout(), stderr: stderr() }
  return { ...(cutShort ?? verdictOf(child)), output }
}

async function start({ command, env: variables }: Command) {
  const env = cronEnvironment(variables)
  try {
    // Detached, it leads a process group of its own, which can be ended as a whole.
    const child = spawn(env.SHELL, ['-c', command], { env, cwd: env.HOME, detached: true })
    await once(child, 'spawn')
    if (child.pid === undefined) throw new Error('no process id')
    return { child, pid: child.pid }
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code ?? messageOf(error)
    throw new Error(`Could not start the command (${cause}). Check that its SHELL and its HOME directory exist.`)
  }
}

function keepTail(stream: Readable, onOutput: () => void): () => string {
  let tail = ''
  stream.setEncoding('utf8').on('data', (text: string) => {
    tail += text
    if (tail.length > TAIL_LENGTH) tail = `…${tail.slice(1 - TAIL_LENGTH)}`
    onOutput()
  })
  return () => tail
}

function whyCutShort({ timeoutSeconds }: Command, signal: AbortSignal): Verdict {
  if (signal.aborted) return { status: 'FAILED', summary: `Stopped before it ended. ${messageOf(signal.reason)}` }
  return { status: 'TIMEOUT', summary: `Stopped at its timeout of ${timeoutSeconds} s.` }
}

const EXIT_CODE_HINTS: Record<number, string> = {
  126: ' The shell uses that code for a file that is not executable.',
  127: " The shell uses that code for a program that is not found: check the job's PATH.",
}

function verdictOf({ exitCode, signalCode }: ChildProcessWithoutNullStreams): Verdict {
  if (exitCode === null) return { status: 'FAILED', summary: `Killed by ${signalCode}.` }
  const summary = `Exited with code ${exitCode}.${EXIT_CODE_HINTS[exitCode] ?? ''}`
  return { status: exitCode === 0 ? 'SUCCESS' : 'FAILED', summary }
}
