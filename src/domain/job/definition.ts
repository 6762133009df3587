import { isDeepStrictEqual } from 'node:util'
import { jsonValuesOf } from '../../json.ts'
import type { Definition, Policy } from '../model.ts'
import { sameSchedule } from '../schedule/index.ts'
import { DAY, SECOND } from '../time.ts'
import type { Target } from './target.ts'

export function defaultPolicy(target: Target, inactivityTimeoutSeconds: number): Policy {
  return {
    missed: 'FIRE_ONCE',
    overlap: 'SKIP',
    jitterSeconds: 0,
    maxAttempts: 15,
    claimTimeoutSeconds: 3600,
    silenceTimeoutSeconds: 300,
    // A command may be quiet for hours and still be working.
    inactivityTimeoutSeconds: target.kind === 'COMMAND' ? 0 : inactivityTimeoutSeconds,
    pauseAfterLosses: 10,
    pauseAfterSeconds: (7 * DAY) / SECOND,
  }
}

function changedKeys<T extends object>(prefix: string, before: T, after: T, keys = Object.keys(after) as (keyof T)[]) {
  return keys
    .filter((key) => !isDeepStrictEqual(jsonValuesOf(before[key]), jsonValuesOf(after[key])))
    .map((key) => prefix + String(key))
}

/** The paths at which two definitions differ, such as `schedule` or `policy.overlap`. */
export function changedFields(before: Definition, after: Definition): string[] {
  return [
    ...changedKeys('', before, after, ['name', 'dedupeKey', 'maxRuns', 'expiresAt']),
    ...(isDeepStrictEqual(before.labels.toSorted(), after.labels.toSorted()) ? [] : ['labels']),
    ...(sameSchedule(before.schedule, after.schedule) ? [] : ['schedule']),
    ...(before.target.kind === after.target.kind ? changedKeys('target.', before.target, after.target) : ['target']),
    ...changedKeys('policy.', before.policy, after.policy),
  ]
}
