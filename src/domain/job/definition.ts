import { isDeepStrictEqual } from 'node:util'
import { jsonValuesOf } from '../../json.ts'
import { jobFields } from '../../spec/job.ts'
import type { Definition } from '../model.ts'
import { sameSchedule } from '../schedule/index.ts'
import type { Target } from './target.ts'

/** The order of labels means nothing, so they are compared apart. */
const PLAIN_FIELDS = jobFields.filter(({ type }) => type !== 'labels').map(({ name }) => name as keyof Definition)

export function changedKeys<T extends object>(
  prefix: string,
  before: T,
  after: T,
  keys = Object.keys(after) as (keyof T)[],
) {
  return keys
    .filter((key) => !isDeepStrictEqual(jsonValuesOf(before[key]), jsonValuesOf(after[key])))
    .map((key) => prefix + String(key))
}

export const changedInTarget = (before: Target, after: Target): string[] =>
  before.kind === after.kind ? changedKeys('target.', before, after) : ['target']

/** The paths at which two definitions differ, such as `schedule` or `policy.overlap`. */
export function changedFields(before: Definition, after: Definition): string[] {
  return [
    ...changedKeys('', before, after, PLAIN_FIELDS),
    ...(isDeepStrictEqual(before.labels.toSorted(), after.labels.toSorted()) ? [] : ['labels']),
    ...(sameSchedule(before.schedule, after.schedule) ? [] : ['schedule']),
    ...changedKeys('', before, after, ['except']),
    ...changedInTarget(before.target, after.target),
    ...changedKeys('policy.', before.policy, after.policy),
  ]
}
