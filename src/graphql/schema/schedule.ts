import { integer, parse } from '../../commands/inputs/parse.ts'
import { readSchedule, resolveSchedule } from '../../commands/inputs/schedule.ts'
import { describeSchedule, nextOccurrences, type Schedule as Shape } from '../../domain/schedule/index.ts'
import { builder } from '../builder.ts'
import { payloadOf } from './refs.ts'

type Of<Kind> = Extract<Shape, { kind: Kind }>

const typeNames = { cron: 'CronSchedule', interval: 'IntervalSchedule', once: 'OnceSchedule' }
const startAt = 'No occurrence is before this.'
const endAt = 'No occurrence is after this.'
const expression = 'Five fields, or six with seconds first, or a macro such as `@daily`.'

export const Schedule = builder.interfaceRef<Shape>('Schedule').implement({
  description: 'When a job fires.',
  fields: (t) => ({ description: t.string({ description: 'The schedule in words.', resolve: describeSchedule }) }),
  resolveType: ({ kind }) => typeNames[kind],
})

builder.objectRef<Of<'cron'>>(typeNames.cron).implement({
  description: "Days and clock changes follow Vixie cron's rules.",
  interfaces: [Schedule],
  fields: (t) => ({
    expression: t.exposeString('expression', { description: `${expression} As typed.` }),
    timezone: t.exposeString('timezone'),
    startAt: t.expose('startAt', { type: 'DateTime', nullable: true, description: startAt }),
    endAt: t.expose('endAt', { type: 'DateTime', nullable: true, description: endAt }),
  }),
})

builder.objectRef<Of<'interval'>>(typeNames.interval).implement({
  description: 'Occurs at `startAt` and every `everySeconds` after it, without drift.',
  interfaces: [Schedule],
  fields: (t) => ({
    everySeconds: t.exposeInt('everySeconds'),
    startAt: t.expose('startAt', { type: 'DateTime', nullable: true, description: 'The first occurrence.' }),
    endAt: t.expose('endAt', { type: 'DateTime', nullable: true, description: endAt }),
  }),
})

builder.objectRef<Of<'once'>>(typeNames.once).implement({
  description: 'One occurrence.',
  interfaces: [Schedule],
  fields: (t) => ({ runAt: t.expose('runAt', { type: 'DateTime' }) }),
})

const CronScheduleInput = builder.inputType('CronScheduleInput', {
  description: 'A cron expression in a time zone.',
  fields: (t) => ({
    expression: t.string({ required: true, description: expression }),
    timezone: t.string({
      description: "An IANA name, such as `Europe/Berlin`. Left out, it is UTC, or in an update the job's own.",
    }),
    startAt: t.field({ type: 'DateTime', description: startAt }),
    endAt: t.field({ type: 'DateTime', description: endAt }),
  }),
})

const IntervalScheduleInput = builder.inputType('IntervalScheduleInput', {
  description: 'A fixed interval.',
  fields: (t) => ({
    everySeconds: t.int({ required: true }),
    startAt: t.field({
      type: 'DateTime',
      description: 'The first occurrence: by default one interval from now. An update with the same interval keeps it.',
    }),
    endAt: t.field({ type: 'DateTime', description: endAt }),
  }),
})

const OnceScheduleInput = builder.inputType('OnceScheduleInput', {
  description: 'One instant.',
  fields: (t) => ({
    runAt: t.field({
      type: 'DateTime',
      required: true,
      description: 'For a new job it may be up to a minute past, which fires at once.',
    }),
  }),
})

export const ScheduleInput = builder.inputType('ScheduleInput', {
  description: 'Exactly one kind of schedule.',
  isOneOf: true,
  fields: (t) => ({
    cron: t.field({ type: CronScheduleInput }),
    interval: t.field({ type: IntervalScheduleInput }),
    once: t.field({ type: OnceScheduleInput }),
  }),
})

export const USUAL_OCCURRENCES = 5

export const occurrenceCount = (count: number | null | undefined): number =>
  parse(integer(0, 1000), count ?? USUAL_OCCURRENCES, ['count'])

const SchedulePreview = payloadOf<{ description: string; occurrences: number[] }>(
  'SchedulePreview',
  'What a schedule would do.',
)
builder.objectFields(SchedulePreview, (t) => ({
  description: t.exposeString('description', { nullable: true, description: 'The schedule in words.' }),
  occurrences: t.field({ type: ['DateTime'], resolve: ({ occurrences }) => occurrences ?? [] }),
}))

builder.queryField('previewSchedule', (t) =>
  t.field({
    type: SchedulePreview,
    description: 'Checks a schedule, describes it and lists its next occurrences.',
    args: {
      schedule: t.arg({ type: ScheduleInput, required: true }),
      from: t.arg({ type: 'DateTime', description: 'Occurrences are strictly after this; by default, after now.' }),
      count: t.arg.int({ defaultValue: USUAL_OCCURRENCES, description: '1,000 at most.' }),
    },
    resolve(_, args, { now }) {
      const from = args.from ?? now
      const schedule = resolveSchedule(readSchedule(args.schedule), from)
      return {
        description: describeSchedule(schedule),
        occurrences: nextOccurrences(schedule, +from, occurrenceCount(args.count)),
      }
    },
  }),
)
