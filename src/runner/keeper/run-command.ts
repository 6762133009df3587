import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { resolve } from 'node:path'
import type { ClaimedFire } from '../../client/agent/types.ts'
import { pause } from '../../client/backoff.ts'
import { messageOf } from '../../client/errors.ts'
import type { HandlerResult } from '../../client/index.ts'
import { LogWriter } from '../log-files.ts'
import type { RunDirectory } from '../run-directory.ts'
import { readData } from './data.ts'
import { cronEnvironment } from './environment.ts'
import { OutputReader } from './output-reader.ts'
import { endProcessGroup } from './process-group.ts'
import { openStreams } from './streams.ts'

/** How long to read on after the shell has exited, in case something in the background holds its pipes open. */
const LAST_OUTPUT_MS = 1000
const CHECK_EVERY_MS = 200

export type Command = NonNullable<ClaimedFire['command']>
type Verdict = Pick<HandlerResult, 'status' | 'summary'>

/** Runs one command as cron would. */
export async function runCommand(command: Command, directory: RunDirectory): Promise<HandlerResult> {
  const dataPath = directory.pathOf('output')
  const { child, pid, exited, pipes } = await start(command, directory, dataPath)
  const log = new LogWriter(directory)
  const readers = pipes.map((pipe) => new OutputReader(pipe, log, command.env))

  const cutShort = await awaitEnd(command, directory, exited)
  if (cutShort) await endProcessGroup(pid)
  const [stdout, stderr] = await Promise.all(readers.map((reader) => reader.finish(LAST_OUTPUT_MS)))

  const { status, summary } = cutShort ?? verdictOf(child)
  const { flaw, ...data } = readData(dataPath)
  const output = { exitCode: child.exitCode, signal: child.signalCode, stdout, stderr, ...data }
  return { status, summary: flaw ? `${summary} CRONFIRE_OUTPUT ${flaw}, and was left out.` : summary, output }
}

async function start({ command, ...given }: Command, directory: RunDirectory, dataPath: string) {
  const env = cronEnvironment([...given.variables, { name: 'CRONFIRE_OUTPUT', value: dataPath }, ...given.env])
  const cwd = resolve(env.HOME, given.directory?.replace(/^~(?=\/|$)/, '.') ?? '.')
  const { stdio, pipes, closeOurs } = await openStreams(directory, given.stdin ?? '')
  try {
    // Detached, it leads a process group of its own, which can be ended as a whole.
    const child = spawn(env.SHELL, ['-c', command], { env, cwd, stdio, detached: true })
    const exit = new AbortController()
    await once(
      child.once('exit', () => exit.abort()),
      'spawn',
    )
    if (child.pid === undefined) throw new Error('no process id')
    return { child, pid: child.pid, exited: exit.signal, pipes }
  } catch (error) {
    for (const pipe of pipes) pipe.destroy()
    const cause = (error as NodeJS.ErrnoException).code ?? messageOf(error)
    throw new Error(`Could not start the command (${cause}). Check that its SHELL and its directory, ${cwd}, exist.`)
  } finally {
    closeOurs()
  }
}

/** Says why the command is to be cut short, unless it ends by itself. */
async function awaitEnd(
  { timeoutSeconds }: Command,
  directory: RunDirectory,
  exited: AbortSignal,
): Promise<Verdict | undefined> {
  const deadline = performance.now() + (timeoutSeconds || Number.POSITIVE_INFINITY) * 1000
  for (; !exited.aborted; await pause(Math.min(deadline - performance.now(), CHECK_EVERY_MS), exited)) {
    const reason = directory.read('stop')
    if (reason) return { status: 'FAILED', summary: `Stopped before it ended. ${reason}` }
    if (performance.now() >= deadline)
      return { status: 'TIMEOUT', summary: `Stopped at its timeout of ${timeoutSeconds} s.` }
  }
  return undefined
}

const EXIT_CODE_HINTS: Record<number, string> = {
  126: ' The shell uses that code for a file that is not executable.',
  127: " The shell uses that code for a program that is not found: check the job's PATH.",
}

function verdictOf({ exitCode, signalCode }: ChildProcess): Verdict {
  if (exitCode === null) return { status: 'FAILED', summary: `Killed by ${signalCode}.` }
  const summary = `Exited with code ${exitCode}.${EXIT_CODE_HINTS[exitCode] ?? ''}`
  return { status: exitCode === 0 ? 'SUCCESS' : 'FAILED', summary }
}
