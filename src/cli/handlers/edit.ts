import { exceptInput } from '../../client/definition.ts'
import { inOrder } from '../../client/in-order.ts'
import type { Context } from '../context.ts'
import { CliError } from '../errors.ts'
import { findJob } from '../find.ts'
import { policyFlags, targetDetailFlags } from '../flags/derived.ts'
import { EXCEPT_OPTIONS, exceptFrom, touchesExcept, zoneOfDays } from '../flags/except.ts'
import { policyFrom } from '../flags/policy.ts'
import { scheduleFrom } from '../flags/schedule.ts'
import { targetFrom } from '../flags/target.ts'
import { type JobFlags, unsetNames } from '../flags/types.ts'
import type { CronJobFragment, CronJobPatch } from '../generated/graphql.ts'
import { readInstant } from '../instant.ts'
import { exceptConverter, exceptSpec } from '../jobs-file/except.ts'
import { inWords } from '../jobs-file/in-words.ts'
import type { ScheduleSpec } from '../jobs-file/schema.ts'
import { scheduleInput, targetConverter } from '../jobs-file/to-input.ts'
import { agentOf, scheduleSpec, targetSpec } from '../jobs-file/to-spec.ts'
import { nextFiresField } from '../output/jobs.ts'
import { fields } from '../output/table.ts'
import { bold } from '../output/text.ts'
import { localZone } from '../output/time.ts'

type Flags = JobFlags & { name?: string }

const optionalFlags = inOrder(targetDetailFlags, ['timeout']).filter(({ field }) => !field.required)

const UNSETTABLE = [
  ...'start end expires max-runs key description templates'.split(' '),
  ...[...policyFlags, ...optionalFlags.filter(({ field }) => !field.secret)].map(({ name }) => name),
  ...EXCEPT_OPTIONS,
  'label:NAME',
  ...optionalFlags.filter(({ field }) => field.secret).map(({ name }) => `${name}:NAME`),
  'policy:NAME',
]

export async function edit(context: Context, reference: string, flags: Flags) {
  const { client, terminal } = context
  const unknown = flags.unset?.find((item) => !UNSETTABLE.includes(item.replace(/:.+/s, ':NAME')))
  if (unknown !== undefined) throw new CliError(`Cannot unset "${unknown}".`, `Choose from ${UNSETTABLE.join(', ')}.`)

  const job = await findJob(context, reference)
  const patch = await patchFrom(context, job, flags)
  if (Object.values(patch).every((value) => value === undefined)) {
    throw new CliError('Say what to change.', '"cronfire edit --help" lists the options.')
  }
  const update = { id: job.id, expectedVersion: job.version, patch }
  // Checked first, so that an edit which changes nothing does not give the job a new id.
  const checked = await client.updateCronJob({ ...update, dryRun: true })
  const { changedFields } = checked
  const { cronJob, nextOccurrences } =
    flags.dryRun || changedFields.length === 0 ? checked : await client.updateCronJob(update)
  const stored = scheduleSpec(job.schedule)
  const planned = !cronJob && (scheduleFrom(flags, withZoneOfDays(job)) ?? (patch.except !== undefined && stored))
  const except = patch.except === undefined ? exceptInput(job.except) : patch.except
  const description = planned ? await inWords(client, planned, except, job.id) : (cronJob ?? job).schedule.description

  terminal.report({ ...(cronJob ?? job), changedFields, nextOccurrences, dryRun: flags.dryRun === true }, () => {
    if (changedFields.length === 0) return [[bold(job.name), ' is like that already.']]
    return [
      [flags.dryRun ? 'Dry run: this would update ' : 'Updated ', bold(cronJob?.name ?? job.name)],
      ...fields([
        ['Changes', changedFields.join(', ')],
        ['New id', cronJob?.id],
        ['Schedule', description],
        nextFiresField(job.enabled ? nextOccurrences : []),
      ]),
    ]
  })
}

async function patchFrom(context: Context, job: CronJobFragment, flags: Flags): Promise<CronJobPatch> {
  const orUnset = <Value>(option: string, value: Value) => value ?? (flags.unset?.includes(option) ? null : undefined)
  const current = scheduleSpec(job.schedule)
  const schedule = scheduleFrom(flags, withZoneOfDays(job))
  const target = targetFrom(flags, targetSpec(job.target, agentOf(job.target)?.id))
  const removed = unsetNames(flags, 'label')
  const labels = new Set([...job.labels.filter((label) => !removed.includes(label)), ...(flags.label ?? [])])
  const zone = flags.tz ?? current.timezone ?? job.except?.timezone ?? localZone()
  return {
    name: flags.name,
    description: orUnset('description', flags.description),
    dedupeKey: orUnset('key', flags.key),
    labels: flags.label || removed.length > 0 ? [...labels] : undefined,
    schedule: schedule && scheduleInput(schedule),
    except: await exceptPatch(context, job, flags, schedule ?? current, zone),
    target: target && (await targetConverter(context, flags)(target)),
    policy: policyFrom(flags),
    templates: orUnset('templates', flags.templates),
    maxRuns: orUnset('max-runs', flags.maxRuns),
    expiresAt: orUnset('expires', flags.expires && readInstant(flags.expires, zone)),
  }
}

function withZoneOfDays({ schedule, except }: CronJobFragment): ScheduleSpec {
  const stored = scheduleSpec(schedule)
  return { ...stored, timezone: stored.timezone ?? except?.timezone ?? undefined }
}

/** The days keep their zone through a change to or from a schedule that has none. */
function exceptPatch({ client }: Context, job: CronJobFragment, flags: Flags, schedule: ScheduleSpec, zone: string) {
  const [before, after] = [zoneOfDays(scheduleSpec(job.schedule), zone), zoneOfDays(schedule, zone)]
  const movesZone = job.except && (before !== after || (flags.tz && after))
  if (!touchesExcept(flags) && !movesZone) return undefined
  const except = exceptFrom(flags, zone, exceptSpec(job.except))
  const timezone = job.except && !movesZone ? (job.except.timezone ?? undefined) : after
  return exceptConverter(client)(except && { ...except, timezone })
}
