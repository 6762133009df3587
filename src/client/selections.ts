// What our own fragments ask for of a job's definition. Only code generation runs this.
import { type Field, type Kind, spec } from '../spec/index.ts'

function selectionOf({ outputName, resultKey, reference }: Field): string {
  const alias = resultKey === outputName ? '' : `${resultKey}: `
  return alias + outputName + (reference === 'agent' || reference === 'workflow' ? ' { id name }' : '')
}

const ofFields = (fields: Field[]) => fields.map(selectionOf).join(' ')

function ofKinds(kinds: (Kind & { computed?: object })[]): string {
  const each = kinds.map(
    ({ typeName, computed = {}, fields }) =>
      `... on ${typeName} { ${Object.keys(computed).join(' ')} ${ofFields(fields)} }`,
  )
  return `__typename description ${each.join(' ')}`
}

export const selections = {
  job: ofFields(spec.job),
  schedule: `${ofKinds(spec.schedules)} ... on IntervalSchedule { startAtGiven }`,
  target: `${ofKinds(spec.targets)} ... on PingTarget { pingUrl: url }`,
  policy: ofFields(spec.policy),
  step: `${ofFields(spec.step.fields)} after target { ${ofKinds(spec.targets)} } policy { ${spec.step.policy.join(' ')} }`,
}
