import type { z } from 'zod'

export interface ActionContext {
  /** Aborted at the action's timeout, when its fire is stopped, and when the server gives up waiting to stop. */
  signal: AbortSignal
  /** The same on every try and on a retry by hand, so it can serve as an idempotency key. */
  deliveryId: string
  fireId: string
  cronJobId: string
  /** The key of the job's tenant, if it has one. */
  tenant?: string
  scheduledFor: Date
  /** The W3C header that names this try's span, if the server sends traces. */
  traceparent?: string
  /** In a workflow: the outputs of the earlier steps, by name. */
  steps: Record<string, { output: unknown }>
  /** In a workflow: the input of the job that started the run. */
  workflowInput: unknown
  /** Shows on the fire that the work is moving. */
  progress(note?: string): void
  /** Adds a line to the fire's log, as `console.log` would write it. It counts as progress. */
  log(...values: unknown[]): void
}

export interface ActionDefinition<Input extends z.ZodType = z.ZodType> {
  name: string
  description?: string
  /** Checked when a job is saved, and again when it fires. A job without input gives `undefined`. */
  input?: Input
  /** 60 unless given. */
  timeoutSeconds?: number
  /** Whether it may be run again after a throw or a crash. False unless given. */
  safeToRepeat?: boolean
  /** What it returns, as JSON, becomes the result's output. */
  run(input: z.output<Input>, context: ActionContext): unknown
}

/** Gives `run` the type of its input. */
export function defineAction<Input extends z.ZodType>(action: ActionDefinition<Input>): ActionDefinition<Input> {
  return action
}
