// What a new field or kind must keep to, and no type can say.
import { expect, test } from 'vitest'
import { policyFlags, targetFlags } from '../../src/cli/flags/derived.ts'
import { spec as copy } from '../../src/client/definition.ts'
import { spec } from '../../src/spec/index.ts'
import { job } from '../../src/spec/job.ts'
import { policy } from '../../src/spec/policy.ts'
import { schedules } from '../../src/spec/schedules.ts'
import { targets } from '../../src/spec/targets.ts'

test("the client's copy is the specification's data (npm run build)", () => {
  expect(copy).toEqual(JSON.parse(JSON.stringify(spec)))
})

test('every policy field has a default, as stored jobs lack a new one', () => {
  expect(spec.policy.filter(({ required }) => required)).toEqual([])
})

test("every default passes its own field's rules", () => {
  const parts = [
    [job, spec.job],
    [policy, spec.policy],
    ...spec.schedules.map(({ name, fields }) => [schedules[name].schema, fields]),
    ...spec.targets.map(({ kind, fields }) => [targets[kind].schema, fields]),
  ]
  for (const [{ shape }, fields] of parts) {
    for (const field of fields.filter(({ required }) => !required)) {
      expect(shape[field.name].parse(field.default), field.name).toEqual(field.default)
    }
  }
})

test('fields that share a flag read it alike', () => {
  const flags = [...targetFlags.flatMap((kind) => kind.flags), ...policyFlags]
  const reading = ({ usage, field: { type, unit, secret } }) => ({ usage, type, unit, secret })
  for (const flag of flags) expect(reading(flag)).toEqual(reading(flags.find(({ name }) => name === flag.name)))
})
