import { z } from 'zod'
import { defaultPolicy } from '../../domain/job/definition.ts'
import type { Definition, Policy } from '../../domain/model.ts'
import type { Caller } from '../caller.ts'
import { integer, labels, parse, text } from './parse.ts'
import { readSchedule, resolveSchedule } from './schedule.ts'
import type { TargetInput, TargetReader } from './target.ts'

const YEAR = 366 * 86_400

const policyInput = z.object({
  missed: z.custom<Policy['missed']>().nullish(),
  overlap: z.custom<Policy['overlap']>().nullish(),
  jitterSeconds: integer(0, 86_400).nullish(),
  maxAttempts: integer(1, 1000).nullish(),
  claimTimeoutSeconds: integer(1, YEAR).nullish(),
  silenceTimeoutSeconds: integer(1, YEAR).nullish(),
  inactivityTimeoutSeconds: integer(0, YEAR).nullish(),
  pauseAfterLosses: integer(0, 1_000_000).nullish(),
  pauseAfterSeconds: integer(0, 10 * YEAR).nullish(),
})

const plainFields = z.object({
  name: text(255).optional(),
  dedupeKey: text(255).nullish(),
  labels: labels.nullish(),
  maxRuns: integer(1, 2 ** 31 - 1).nullish(),
  expiresAt: z.date().nullish(),
  policy: policyInput.nullish(),
})

/** A whole job, or a patch of one. */
export type JobInput = Partial<Record<keyof Definition, unknown>> & {
  target?: TargetInput | null
  enabled?: boolean | null
}

/** A checked input. It still needs the time, and the job whose phase an interval may keep. */
export type Draft = (now: Date, inPhaseWith?: Definition) => Definition

/** What is left out is kept from `base`; a null clears it. */
const patched = <T>(given: T | null | undefined, kept: T | undefined, cleared: T): T =>
  (given === undefined ? kept : given) ?? cleared

export async function readJob(
  caller: Caller,
  readTarget: TargetReader,
  input: JobInput,
  base?: Definition,
): Promise<Draft> {
  const fields = parse(plainFields, input)
  const schedule = base && input.schedule === undefined ? base.schedule : readSchedule(input.schedule, base?.schedule)
  const target = base && input.target === undefined ? base.target : await readTarget(input.target ?? null, base?.target)
  const defaults = defaultPolicy(target, caller.settings.inactivityTimeoutSeconds)
  // A default that suited the old kind of target gives way to the new kind's.
  const oldDefault = base && defaultPolicy(base.target, caller.settings.inactivityTimeoutSeconds)
  const kept = (key: keyof Policy) => (base?.policy[key] === oldDefault?.[key] ? undefined : base?.policy[key])
  const policy = Object.fromEntries(
    (Object.keys(defaults) as (keyof Policy)[]).map((key) => [
      key,
      patched(fields.policy === null ? null : fields.policy?.[key], kept(key), defaults[key]),
    ]),
  ) as unknown as Policy
  const rest = {
    name: patched(fields.name, base?.name, ''),
    dedupeKey: patched(fields.dedupeKey, base?.dedupeKey, null),
    labels: patched(fields.labels, base?.labels, []),
    maxRuns: patched(fields.maxRuns, base?.maxRuns, null),
    expiresAt: patched(fields.expiresAt, base?.expiresAt, null),
    target,
    policy,
  }
  return (now, inPhaseWith = base) => ({
    ...rest,
    schedule: 'kind' in schedule ? schedule : resolveSchedule(schedule, now, inPhaseWith?.schedule),
  })
}
