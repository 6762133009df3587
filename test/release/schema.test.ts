import { findBreakingChanges, findDangerousChanges, isInputObjectType } from 'graphql'
import { expect, test } from 'vitest'
import { released, today } from './versions.ts'

const ADDITIONS = ['VALUE_ADDED_TO_ENUM', 'OPTIONAL_INPUT_FIELD_ADDED', 'OPTIONAL_ARG_ADDED']
/** An update that leaves the zone out keeps it, so the schema can give no default. */
const LOST_DEFAULT = 'CronScheduleInput.timezone'

test('no operation on the released schema breaks', () => {
  expect(findBreakingChanges(released.schema, today.schema)).toEqual([])
})

test('the released schema has only been added to', () => {
  const changes = findDangerousChanges(released.schema, today.schema)
  expect(
    changes.filter(({ type, description }) => !ADDITIONS.includes(type) && !description.includes(LOST_DEFAULT)),
  ).toEqual([])
})

// graphql compares the defaults of arguments, and not those of input fields.
test('input fields keep their defaults', () => {
  for (const type of Object.values(released.schema.getTypeMap()).filter(isInputObjectType)) {
    for (const { name, defaultValue } of Object.values(type.getFields())) {
      const path = `${type}.${name}`
      if (path !== LOST_DEFAULT)
        expect(today.schema.getType(type.name).getFields()[name].defaultValue, path).toEqual(defaultValue)
    }
  }
})
