import { stepFields } from '../../spec/step.ts'
import { changedInTarget, changedKeys } from '../job/definition.ts'
import type { Step } from '../model.ts'

const PLAIN_FIELDS = [...stepFields.map(({ name }) => name), 'after'] as (keyof Step)[]

/** `steps` if any are added, removed or moved, and then paths such as `steps.2.target.url`, by the new positions. */
export function changedSteps(before: Step[], after: Step[]): string[] {
  const isSameList = before.length === after.length && after.every(({ name }, index) => name === before[index]?.name)
  const inSteps = after.flatMap((step, index) => {
    const old = before.find(({ name }) => name === step.name)
    if (!old) return []
    const policy = changedKeys('', old, step, ['ownPolicy']).map(() => 'policy')
    const fields = [...changedKeys('', old, step, PLAIN_FIELDS), ...changedInTarget(old.target, step.target), ...policy]
    return fields.map((field) => `steps.${index}.${field}`)
  })
  return isSameList ? inSteps : ['steps', ...inSteps]
}
