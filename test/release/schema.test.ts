import { findBreakingChanges, findDangerousChanges, isInputObjectType } from 'graphql'
import { expect, test } from 'vitest'
import { released, today } from './versions.ts'

const ADDITIONS = ['VALUE_ADDED_TO_ENUM', 'OPTIONAL_INPUT_FIELD_ADDED', 'OPTIONAL_ARG_ADDED']
/** What an update leaves out is kept, so the schema can give these no default. */
const LOST_DEFAULTS = ['CronScheduleInput.timezone', 'SaveChannelInput.format']

test('no operation on the released schema breaks', () => {
  expect(findBreakingChanges(released.schema, today.schema)).toEqual([])
})

test('the released schema has only been added to', () => {
  const changes = findDangerousChanges(released.schema, today.schema)
  expect(
    changes.filter(
      ({ type, description }) => !ADDITIONS.includes(type) && !LOST_DEFAULTS.some((path) => description.includes(path)),
    ),
  ).toEqual([])
})

// graphql compares the defaults of arguments, and not those of input fields.
test('input fields keep their defaults', () => {
  for (const type of Object.values(released.schema.getTypeMap()).filter(isInputObjectType)) {
    for (const { name, defaultValue } of Object.values(type.getFields())) {
      const path = `${type}.${name}`
      if (!LOST_DEFAULTS.includes(path))
        expect(today.schema.getType(type.name).getFields()[name].defaultValue, path).toEqual(defaultValue)
    }
  }
})
