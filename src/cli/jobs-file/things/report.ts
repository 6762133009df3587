import { dim, green, type Line, red, yellow } from '../../output/text.ts'
import { changeLine } from '../diff.ts'
import { type StoredThing, thingKinds } from './index.ts'
import { nounOf } from './kind.ts'
import type { ThingStep, ThingsPlan } from './plan.ts'

function describeStep({ kind, spec, action, before = spec, changedFields }: ThingStep): Line[] {
  const title = `${nounOf(kind)} ${spec.name}`
  if (action !== 'update') return action === 'create' ? [green(`+ ${title}`)] : []
  const at = (side: typeof spec, field: string) => (kind.shownAt ?? Reflect.get)(side, field, spec)
  return [yellow(`~ ${title}`), ...changedFields.map((field) => changeLine(field, at(before, field), at(spec, field)))]
}

export const describeThings = ({ steps, uncompared }: ThingsPlan): Line[] => [
  ...steps.flatMap(describeStep),
  ...uncompared.map(({ kind, spec }) =>
    yellow(`  ${nounOf(kind)} ${spec.name} was not compared, as only an admin may read it`),
  ),
]

export const describeRemoved = ({ removed }: ThingsPlan, prune: boolean): Line[] =>
  removed.map(({ kind, name }) =>
    prune
      ? red(`- ${nounOf(kind)} ${name}`)
      : dim(`  ${nounOf(kind)} ${name} is no longer in the file; --prune would delete it`),
  )

/** By section, and only for the sections that have something to say. */
export function summariseThings({ steps }: ThingsPlan, deleted: StoredThing[]) {
  const sections = thingKinds.map((kind) => {
    const of = (action: ThingStep['action']) => steps.filter((step) => step.kind === kind && step.action === action)
    const summary = {
      created: of('create').map(({ spec }) => spec.name),
      updated: of('update').map(({ spec, changedFields }) => ({ name: spec.name, changedFields })),
      deleted: deleted.filter((thing) => thing.kind === kind).map(({ name }) => name),
      unchanged: of('unchanged').map(({ spec }) => spec.name),
    }
    return [kind.section, summary] as const
  })
  return Object.fromEntries(sections.filter(([, summary]) => Object.values(summary).some(({ length }) => length > 0)))
}
