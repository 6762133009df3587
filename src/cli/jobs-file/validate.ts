// Checks a file without a server, by the server's own rules for its input.

import { readCalendar } from '../../commands/calendar/read-calendar.ts'
import { type JobInput, readJob } from '../../commands/inputs/job.ts'
import { parse } from '../../commands/inputs/parse.ts'
import { readTargetAlone } from '../../commands/inputs/target.ts'
import { readSteps, workflowInput } from '../../commands/inputs/workflow.ts'
import { Refusal } from '../../domain/refusal.ts'
import { defaultPolicy } from '../../spec/defaults.ts'
import type { Context } from '../context.ts'
import type { SaveCalendarInput } from '../generated/graphql.ts'
import { filePath } from './paths.ts'
import type { Problem } from './problem.ts'
import type { Source } from './read.ts'
import type { JobSpec } from './schema.ts'
import { withDates } from './things/calendar.ts'
import { thingsOf } from './things/index.ts'
import type { Section, Tools } from './things/kind.ts'
import { problemsOf } from './things/plan.ts'
import { MissingReference, scheduleInput, targetConverter } from './to-input.ts'

const NO_SERVER = { db: { clock: { now: () => new Date() } }, settings: defaultPolicy('AGENT') }

const INSTANTS = new Set(['startAt', 'endAt', 'runAt', 'from', 'until', 'expiresAt'])

/** As the API's scalar would read them. */
const withInstants = (value: object): JobInput =>
  JSON.parse(JSON.stringify(value), (key, item) => (INSTANTS.has(key) && item ? new Date(item) : item))

async function checkJob({ key, schedule, except, target, ...fields }: JobSpec, { toTarget }: Tools) {
  const plain = withInstants({
    name: key,
    ...fields,
    dedupeKey: key,
    schedule: scheduleInput(schedule),
    except: except && { ...except, calendarIds: except.calendars },
  })
  await readJob(NO_SERVER, readTargetAlone, { ...plain, target: await toTarget(target) })
}

const CHECKS: Partial<Record<Section, (input: never) => Promise<unknown>>> = {
  calendars: (input: SaveCalendarInput) => readCalendar({ ...input, periods: withDates(input.periods) }, new Date()),
  workflows: (input: unknown) => readSteps(parse(workflowInput, input).steps, readTargetAlone),
}

export async function validate(context: Context, source: Source, directory: string): Promise<void> {
  const toTarget = targetConverter(context, { offline: true })
  const tools: Tools = { context, directory, toTarget, onlyReads: true, isPending: () => false }
  const problems: Problem[] = []
  for (const thing of thingsOf(source.file)) {
    try {
      const input = await thing.kind.toInput(thing.spec, tools)
      await CHECKS[thing.kind.section]?.(input as never)
    } catch (error) {
      if (error instanceof MissingReference)
        problems.push({ path: [...thing.path, ...error.path], message: error.message })
      else if (error instanceof Refusal) problems.push(...problemsOf(error.errors, thing))
      else throw error
    }
  }
  for (const [index, spec] of source.file.jobs.entries()) {
    await checkJob(spec, tools).catch((error) => {
      if (!(error instanceof Refusal)) throw error
      for (const { field, message } of error.errors)
        problems.push({ path: ['jobs', index, ...filePath(field ?? [], spec)], message })
    })
  }
  if (problems.length > 0) throw source.failure(problems)
}
