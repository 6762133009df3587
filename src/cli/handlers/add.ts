import { RefusedError } from '../../client/index.ts'
import type { Context } from '../context.ts'
import { CliError } from '../errors.ts'
import { findByKey, referenceTo } from '../find.ts'
import { exceptFrom, zoneOfDays } from '../flags/except.ts'
import { policyFrom } from '../flags/policy.ts'
import { scheduleFrom } from '../flags/schedule.ts'
import { TARGET_ADVICE, targetFrom } from '../flags/target.ts'
import type { JobFlags } from '../flags/types.ts'
import { readInstant } from '../instant.ts'
import { exceptConverter } from '../jobs-file/except.ts'
import { inWords } from '../jobs-file/in-words.ts'
import { isAboutRunnerToBe, scheduleInput, targetConverter } from '../jobs-file/to-input.ts'
import { nextFiresField, suggestion } from '../output/jobs.ts'
import { fields } from '../output/table.ts'
import { bold, dim } from '../output/text.ts'
import { localZone } from '../output/time.ts'

export async function add(context: Context, name: string, flags: JobFlags & { paused?: boolean }) {
  const { dryRun } = flags
  const schedule = scheduleFrom(flags)
  if (!schedule) throw new CliError('Say when to run it, with one of --cron, --rule, --every, --in, --at.')
  const target = targetFrom(flags)
  if (!target) throw new CliError(TARGET_ADVICE)
  const zone = flags.tz ?? localZone()
  const except = exceptFrom(flags, zone)

  const job = {
    name,
    description: flags.description,
    dedupeKey: flags.key,
    labels: flags.label,
    schedule: scheduleInput(schedule),
    except: except && (await exceptConverter(context.client)({ ...except, timezone: zoneOfDays(schedule, zone) })),
    policy: policyFrom(flags),
    templates: flags.templates,
    maxRuns: flags.maxRuns,
    expiresAt: flags.expires && readInstant(flags.expires, zone),
    enabled: !flags.paused,
    target: await targetConverter(context, { dryRun })(target),
  }
  const existing = flags.key ? await findByKey(context, flags.key) : undefined
  const { cronJob, nextOccurrences } = await context.client.createCronJob({ job, dryRun }).catch(async (error) => {
    const lacksRunner =
      error instanceof RefusedError && error.userErrors.every(({ field }) => isAboutRunnerToBe(job.target, field))
    if (!lacksRunner) throw error
    const { occurrences } = await context.client.previewSchedule({ schedule: job.schedule, except: job.except })
    return { cronJob: null, nextOccurrences: occurrences }
  })

  if (!cronJob) {
    const description = await inWords(context.client, schedule, job.except)
    context.terminal.report({ dryRun, description, nextOccurrences }, () => [
      'Dry run: the job is valid, and was not created.',
      ...fields([['Schedule', description], nextFiresField(nextOccurrences)]),
    ])
    return
  }
  const handle = cronJob.enabled ? cronJob.id : await referenceTo(context, cronJob)
  context.terminal.report({ ...cronJob, nextOccurrences }, () => [
    [cronJob.id === existing?.id ? 'There already: ' : 'Added ', bold(cronJob.name), dim(` (${cronJob.id})`)],
    ...fields([
      ['Schedule', cronJob.schedule.description],
      ['Target', cronJob.target.description],
      ['Ping URL', cronJob.target.__typename === 'PingTarget' && ['from ', suggestion('ping-url', handle)]],
      cronJob.enabled ? nextFiresField(nextOccurrences) : ['Paused', ['until ', suggestion('resume', handle)]],
    ]),
  ])
}
