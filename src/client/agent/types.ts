import type { ClientOptions } from '../connection.ts'
import type { ClaimFiresMutation, ResultStatus } from '../generated/graphql.ts'

export type ClaimedFire = ClaimFiresMutation['claimFires']['claims'][number]

export interface HandlerResult {
  status: ResultStatus
  summary?: string
  output?: unknown
  /** With `FAILED`, the wait before the next try, if the job has one left. */
  retryAfterSeconds?: number
  /** With `FAILED`: another try would not help. */
  final?: boolean
}

/** One fire, as a handler sees it. */
export interface Run extends Omit<ClaimedFire, 'claimToken' | 'heartbeatSeconds'> {
  /** Aborts when the run should end. A result returned after that is still reported. */
  signal: AbortSignal
  /** Says that the run really did something. A run that stops calling it is asked to stop. */
  progress(note?: string): void
  /** Adds a line to the fire's log, as `console.log` would write it. It counts as progress. */
  log(...values: unknown[]): void
}

/** A throw is reported as `FAILED`. Returning nothing ends the fire as `UNKNOWN`. */
// biome-ignore lint/suspicious/noConfusingVoidType: a handler without a return statement must be accepted
export type Handler = (run: Run) => HandlerResult | void | Promise<HandlerResult | void>

export interface AgentOptions extends ClientOptions {
  handler: Handler
  /** How many handlers may run at once. Default: 4. */
  concurrency?: number
  /** Claims only the fires of jobs with these labels. */
  labels?: string[]
  /** Must differ between live processes of one agent, and stay the same across a restart. The default does both. */
  workerName?: string
  /** The length of one long poll, which `stop` waits out. Default: 5. */
  waitSeconds?: number
  /** Hears of trouble that the runtime rides out. Default: a line on stderr. */
  onError?(error: Error): void
  /** Hears of each result once the server has it. */
  onResult?(fire: ClaimedFire['fire'], result: HandlerResult | undefined): void
}

export interface Agent {
  /** Claims no more, and lets the open runs finish. After `graceSeconds` (30) their signals abort. */
  stop(options?: { graceSeconds?: number }): Promise<void>
  /** Resolves once stopped. Rejects if the server refuses the agent, as it does a revoked token. */
  done: Promise<void>
}
