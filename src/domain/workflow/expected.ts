import { stringifyJson } from '../../json.ts'
import type { Step, Workflow } from '../model.ts'
import { refuse } from '../refusal.ts'

export interface Expected {
  expectNew?: boolean | null
  expectedUpdatedAt?: Date | null
}

/** Keeps a save from replacing steps that its author has not seen. One that repeats what is stored loses nothing. */
export function requireAsExpected(stored: Workflow | undefined, steps: Step[], expected: Expected): void {
  const { expectNew, expectedUpdatedAt } = expected
  if (stored && stringifyJson(stored.steps) === stringifyJson(steps)) return
  if (stored && expectNew) refuse('DUPLICATE_KEY', 'Another workflow has this name.', ['name'])
  if (expectedUpdatedAt && +expectedUpdatedAt !== +(stored?.updatedAt ?? 0)) {
    const what = stored ? 'changed' : 'deleted'
    refuse('DRIFT', `The workflow has been ${what} since you read it. Read it again first.`, ['expectedUpdatedAt'])
  }
}
