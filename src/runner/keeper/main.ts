// The keeper is the parent of a runner's commands, and outlives that runner for as long as one of them runs.
// It holds no token and reaches no server: it writes each command's output and result into the command's directory.
import { pause } from '../../client/backoff.ts'
import { messageOf } from '../../client/errors.ts'
import type { HandlerResult } from '../../client/index.ts'
import { RunDirectory } from '../run-directory.ts'
import { type Command, runCommand } from './run-command.ts'

export interface Order {
  path: string
  command: Command
}

const RETRY_MS = 1000

/** The disk may be full, perhaps through this very command. */
async function saveResult(directory: RunDirectory, result: HandlerResult): Promise<void> {
  while (directory.exists) {
    try {
      return directory.write('result', result)
    } catch {
      await pause(RETRY_MS)
    }
  }
}

async function keep({ path, command }: Order): Promise<void> {
  const directory = new RunDirectory(path)
  // A later runner that holds this lock has given the command up, so it must not start any more.
  const isOurs = directory.tryHold('keeper')
  process.send?.(path, () => {})
  if (!isOurs) return
  const failed = (error: unknown): HandlerResult => ({ status: 'FAILED', summary: messageOf(error) })
  await saveResult(directory, await runCommand(command, directory).catch(failed))
  directory.release()
}

process.title = 'cronfire keeper'
// Whoever signals every process at once, as at a shutdown, ends the commands. The keeper stays to note how.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {})
process.on('message', (order: Order) => keep(order).catch(() => process.send?.(order.path, () => {})))
