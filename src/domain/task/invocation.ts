import type { Fire } from '../model.ts'

/** What a target is told of one try. */
export interface Invocation {
  /** The same on every try and on a retry by hand. */
  deliveryId: string
  fire: Pick<Fire, 'id' | 'cronJobId' | 'scheduledFor' | 'manual' | 'createdAt'>
  /** For a step of a workflow. `outputs` are those of the steps that have ended, by name. */
  step?: { runId: string; name: string; input: unknown; outputs: Record<string, { output: unknown }> }
  isLastTry: boolean
}
