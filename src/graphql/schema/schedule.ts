import { integer, parse } from '../../commands/inputs/parse.ts'
import { type ScheduleInput as Given, readSchedule, resolveSchedule } from '../../commands/inputs/schedule.ts'
import { describeTiming } from '../../domain/calendar/describe.ts'
import { blockedBetween, type Occurring, timelineOfJob } from '../../domain/job/timeline.ts'
import { runsLeft } from '../../domain/job/timing.ts'
import { refuse } from '../../domain/refusal.ts'
import { endingAt, listAfter, type Schedule as Shape } from '../../domain/schedule/index.ts'
import { scheduleKinds } from '../../spec/schedules.ts'
import { builder } from '../builder.ts'
import { clamped, FEW, type SentArguments } from '../field-options.ts'
import { lookAhead, previewed, withCalendars } from '../timing.ts'
import { BlockedOccurrence, ExceptInput } from './except.ts'
import { oneOfInput, outputFields } from './from-spec.ts'
import { payloadOf } from './refs.ts'
import { type Limits, monthField, type Previewed } from './schedule-month.ts'

export const Schedule = builder.interfaceRef<Shape & Partial<Pick<Occurring, 'except'>>>('Schedule').implement({
  description: 'When a job fires.',
  fields: (t) => ({
    description: t.string({
      description: 'The schedule in words.',
      resolve: (schedule, _, { load }) =>
        withCalendars({ schedule, except: schedule.except ?? null }, load, describeTiming),
    }),
  }),
  resolveType: ({ kind }) => scheduleKinds.find(({ name }) => name === kind)?.typeName,
})

for (const { name, typeName, api, fields } of scheduleKinds) {
  const type = builder.objectRef<Shape>(typeName).implement({
    description: api.output,
    interfaces: [Schedule],
    fields: (t) => outputFields(t, fields),
  })
  if (name !== 'interval') continue
  builder.objectField(type, 'startAtGiven', (t) =>
    t.boolean({
      description:
        'False if `startAt` is the default, which a new interval or another kind of schedule should not keep.',
      resolve: (schedule) => !('isStartDefault' in schedule),
    }),
  )
}

export const ScheduleInput = oneOfInput<Given>('ScheduleInput', 'Exactly one kind of schedule.', scheduleKinds)

export const USUAL_OCCURRENCES = 5
const MAX_OCCURRENCES = 1000

export const occurrencesAsked = ({ count }: SentArguments) => clamped(count, MAX_OCCURRENCES, USUAL_OCCURRENCES)

export const occurrenceCount = (count: number | null | undefined): number =>
  parse(integer(0, MAX_OCCURRENCES), count ?? USUAL_OCCURRENCES, ['count'])

const SchedulePreview = payloadOf<Previewed & Limits & { description: string; occurrences: number[] }>(
  'SchedulePreview',
  'What a schedule would do.',
)
builder.objectFields(SchedulePreview, (t) => ({
  description: t.exposeString('description', { nullable: true, description: 'The schedule in words.' }),
  occurrences: t.field({ type: ['DateTime'], resolve: ({ occurrences }) => occurrences ?? [] }),
  blockedOccurrences: t.field({
    type: [BlockedOccurrence],
    items: FEW,
    description: 'What `except` leaves out or moves, up to the last of `occurrences`; the first 400.',
    resolve: ({ job, from = 0, occurrences }) => (job ? blockedBetween(job, from, occurrences?.at(-1) ?? from) : []),
  }),
  month: monthField(t),
}))

builder.queryField('previewSchedule', (t) =>
  t.field({
    type: SchedulePreview,
    access: 'everyone',
    description: 'Checks a schedule, describes it and lists its next occurrences.',
    args: {
      schedule: t.arg({ type: ScheduleInput, required: true }),
      except: t.arg({ type: ExceptInput }),
      cronJobId: t.arg.id({
        description: 'Reads the schedule as an update of this job would, which may keep its start, zone and dialect.',
      }),
      maxRuns: t.arg.int({ description: "As a job's. With `cronJobId`, that job's runs so far count towards it." }),
      expiresAt: t.arg({ type: 'DateTime', description: "As a job's." }),
      from: t.arg({ type: 'DateTime', description: 'Occurrences are strictly after this; by default, after now.' }),
      count: t.arg.int({ defaultValue: USUAL_OCCURRENCES, description: '1,000 at most.' }),
    },
    size: occurrencesAsked,
    async resolve(_, args, { find, now }) {
      const from = args.from ?? now
      const updated = await find.job(args.cronJobId)
      if (args.cronJobId != null && !updated) refuse('NOT_FOUND', 'No job has this id.', ['cronJobId'])
      const schedule = resolveSchedule(readSchedule(args.schedule, from, updated?.schedule), from, updated?.schedule)
      const [job, count] = [await previewed(find, schedule, args.except, from), occurrenceCount(args.count)]
      await lookAhead(job, from, count)
      const maxRuns = parse(integer(1, 2 ** 31 - 1).nullish(), args.maxRuns, ['maxRuns']) ?? null
      const [runs, expiresAt] = [runsLeft({ maxRuns, runCount: updated?.runCount ?? 0 }), args.expiresAt ?? null]
      const occurrences = listAfter(endingAt(timelineOfJob(job), expiresAt), +from, Math.min(count, runs))
      return { description: describeTiming(job), occurrences, job, from: +from, runs, expiresAt }
    },
  }),
)
