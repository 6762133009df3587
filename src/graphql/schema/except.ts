import { z } from 'zod'
import { BadValue } from '../../commands/inputs/hygiene.ts'
import type { Blocked } from '../../domain/calendar/except.ts'
import type * as Model from '../../domain/model.ts'
import { MAX_CALENDARS, type Period as PeriodShape } from '../../spec/except.ts'
import { builder, enumOf } from '../builder.ts'
import { withCalendars } from '../timing.ts'

function parseDate(value: unknown): string {
  const text = typeof value === 'string' ? value.trim() : ''
  const isDate = z.iso.date().safeParse(text).success
  return isDate ? text : (new BadValue('is not a valid date, such as 2030-12-24') as never)
}

builder.scalarType('Date', {
  description: 'A calendar day, as 2030-12-24.',
  serialize: (value) => value,
  parseValue: parseDate,
  parseLiteral: (node) => parseDate('value' in node && node.value),
})

const PERIOD = 'From `from` up to, and not including, `until`.'

export const PeriodInput = builder.inputType('PeriodInput', {
  description: PERIOD,
  fields: (t) => ({
    from: t.field({ type: 'DateTime', required: true }),
    until: t.field({ type: 'DateTime', required: true }),
  }),
})

export const Period = builder.objectRef<PeriodShape>('Period').implement({
  description: PERIOD,
  fields: (t) => ({ from: t.expose('from', { type: 'DateTime' }), until: t.expose('until', { type: 'DateTime' }) }),
})

const Shift = enumOf('Shift', 'What becomes of a blocked occurrence.', {
  NONE: 'It is left out.',
  PREVIOUS_DAY: 'It moves to the same time on the nearest earlier day that is free, and merges with one that is there.',
  NEXT_DAY: 'It moves to the same time on the nearest later day that is free, and merges with one that is there.',
})

const ZONE = "The zone whose days count. Without it, that is the schedule's own, or else UTC."

export const ExceptInput = builder.inputType('ExceptInput', {
  description: 'When a job does not run. A blocked occurrence makes no fire, skip or alert.',
  fields: (t) => ({
    calendarIds: t.idList({ description: `${MAX_CALENDARS} at most.` }),
    periods: t.field({ type: [PeriodInput], description: '100 at most.' }),
    shift: t.field({ type: Shift }),
    timezone: t.string({ description: ZONE }),
  }),
})

const CalendarName = builder.objectRef<Pick<Model.Calendar, 'id' | 'name'>>('CalendarName').implement({
  description: 'A calendar, without what it blocks.',
  fields: (t) => ({ id: t.exposeID('id'), name: t.exposeString('name') }),
})

export const Except = builder.objectRef<NonNullable<Model.Job['except']>>('Except').implement({
  description: 'When a job does not run.',
  fields: (t) => ({
    calendars: t.field({
      type: [CalendarName],
      items: 1,
      description: 'For a job that has ended, without those that have been deleted since.',
      resolve: (except, _, { load }) =>
        withCalendars({ except } as Pick<Model.Job, 'except' | 'calendars'>, load, ({ calendars }) => calendars ?? []),
    }),
    periods: t.expose('periods', { type: [Period], items: 1 }),
    shift: t.expose('shift', { type: Shift }),
    timezone: t.exposeString('timezone', { nullable: true, description: ZONE }),
  }),
})

export const BlockedOccurrence = builder.objectRef<Blocked>('BlockedOccurrence').implement({
  description: 'An occurrence that is left out or moved, or several in a row for one reason.',
  fields: (t) => ({
    at: t.expose('at', { type: 'DateTime', description: 'When the first of them would have been.' }),
    count: t.int({ resolve: ({ count }) => Math.min(count, 2 ** 31 - 1) }),
    movedTo: t.expose('movedTo', { type: 'DateTime', nullable: true, description: 'Null if it is left out.' }),
    reason: t.exposeString('reason', { description: 'Such as Good Friday or Saturday.' }),
    calendarName: t.exposeString('calendar', {
      nullable: true,
      description: "Null for a period of the job's own, and for a skip.",
    }),
  }),
})
