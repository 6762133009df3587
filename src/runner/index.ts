import { startWorker } from '../client/agent/agent.ts'
import type { Agent, AgentOptions } from '../client/index.ts'
import { runCommand } from './run-command.ts'

export type RunnerOptions = Omit<AgentOptions, 'handler'>

// Cron has no bound at all, so a few long commands must not hold up the rest.
const DEFAULT_CONCURRENCY = 64

/** Runs the `command` targets of this token's agent on this machine. */
export function startRunner(options: RunnerOptions): Agent {
  const concurrency = options.concurrency ?? DEFAULT_CONCURRENCY
  return startWorker({ ...options, concurrency, handler: runCommand }, { commands: true })
}
