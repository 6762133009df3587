import type { Definition, Policy } from '../../domain/model.ts'
import { takesPlace } from '../../domain/pool/places.ts'
import { refuse } from '../../domain/refusal.ts'
import { checkTemplates } from '../../domain/template/index.ts'
import { defaultPolicy } from '../../spec/defaults.ts'
import { defaultsOf } from '../../spec/field.ts'
import { type JobFields, job, jobFields } from '../../spec/job.ts'
import { policy } from '../../spec/policy.ts'
import { readExcept } from './except.ts'
import { parse } from './parse.ts'
import { readSchedule, resolveSchedule, type ScheduleInput } from './schedule.ts'
import type { TargetInput, TargetReader } from './target.ts'

const plainFields = job.partial().extend({ policy: policy.nullish() })
const NO_FIELDS = { name: '', ...defaultsOf(jobFields) } as JobFields

type Given<Fields> = Partial<Record<keyof Fields, unknown>>

/** A whole job, or a patch of one. */
export type JobInput = Given<Definition> & {
  schedule?: ScheduleInput | null
  target?: TargetInput | null
  policy?: Given<Policy> | null
  enabled?: boolean | null
}

/** All that reading a job needs of a server. */
type Reading = { db: { clock: { now(): Date } }; settings: Pick<Policy, 'inactivityTimeoutSeconds'> }

/** A checked input. It still needs the time, and the job whose phase an interval may keep. */
export type CheckedJob = (now: Date, inPhaseWith?: Definition) => Definition

/** What `given` leaves out is taken from `kept`, and a null restores the default. The rest is as `parsed` has it. */
function patched<T extends object>(defaults: T, kept: Partial<T>, given: Given<T>, parsed?: Partial<T> | null): T {
  const result = { ...defaults }
  for (const name in defaults) {
    const value = given[name] === undefined ? kept[name] : given[name] === null ? undefined : parsed?.[name]
    if (value !== undefined) result[name] = value
  }
  return result
}

/** What the author chose. A default that suited the old kind of target gives way to the new kind's. */
const ownPolicy = (stored: Policy, defaults: Policy): Partial<Policy> =>
  Object.fromEntries(Object.entries(stored).filter(([name, value]) => value !== defaults[name as keyof Policy]))

export async function readJob(
  caller: Reading,
  readTarget: TargetReader,
  input: JobInput,
  base?: Definition,
): Promise<CheckedJob> {
  const parsed = parse(plainFields, input)
  const schedule =
    base && input.schedule === undefined
      ? base.schedule
      : readSchedule(input.schedule, caller.db.clock.now(), base?.schedule)
  const fields = patched(NO_FIELDS, base ?? {}, input, parsed)
  const { templates } = fields
  const target =
    base && input.target === undefined ? base.target : await readTarget(input.target ?? null, base?.target, templates)
  if (templates)
    checkTemplates(target, { of: 'job', repeats: schedule.kind !== 'once', hasResult: target.kind !== 'WORKFLOW' })
  const server = { inactivityTimeoutSeconds: caller.settings.inactivityTimeoutSeconds }
  const kept = base && input.policy !== null ? ownPolicy(base.policy, defaultPolicy(base.target.kind, server)) : {}
  const rest = {
    ...fields,
    except: base && input.except === undefined ? base.except : readExcept(input.except),
    target,
    policy: patched(defaultPolicy(target.kind, server), kept, input.policy ?? {}, parsed.policy),
  }
  if (rest.policy.pool && !takesPlace(target)) {
    refuse('INVALID_INPUT', `A ${target.kind.toLowerCase()} target runs nothing, so it can have no pool.`, [
      'policy',
      'pool',
    ])
  }
  return (now, inPhaseWith = base) => ({ ...rest, schedule: resolveSchedule(schedule, now, inPhaseWith?.schedule) })
}
