import { deleteCalendar, saveCalendar } from '../../commands/calendar/save-calendar.ts'
import { describeBlocks } from '../../domain/calendar/describe.ts'
import { holidayRegions, type Region } from '../../domain/calendar/holidays.ts'
import { upcomingBlocks } from '../../domain/calendar/upcoming.ts'
import type * as Model from '../../domain/model.ts'
import { type Weekday as WeekdayName, weekdays } from '../../spec/except.ts'
import { calendarListing } from '../../store/listings.ts'
import { builder, enumOf } from '../builder.ts'
import { connectionOf, listPage, pageArgs } from '../connection.ts'
import { FEW } from '../field-options.ts'
import { required } from '../loaders.ts'
import { Period, PeriodInput } from './except.ts'
import { checkedId, dryRun, Node, Principal, payloadOf } from './refs.ts'

const Weekday = enumOf(
  'Weekday',
  'A day of the week.',
  Object.fromEntries(weekdays.map((day) => [day, ''])) as Record<WeekdayName, string>,
)

const BlockedDay = builder.objectRef<{ date: string; reason: string }>('BlockedDay').implement({
  description: 'A day that a calendar blocks.',
  fields: (t) => ({ date: t.expose('date', { type: 'Date' }), reason: t.exposeString('reason') }),
})

const Calendar = builder.objectRef<Model.Calendar>('Calendar').implement({
  description: 'A named set of blocked time, which jobs name in `except`.',
  interfaces: [Node],
  fields: (t) => ({
    name: t.exposeString('name'),
    description: t.string({
      description: 'What it blocks, in words.',
      resolve: ({ blocks }) => describeBlocks(blocks),
    }),
    weekdays: t.field({ type: [Weekday], resolve: ({ blocks }) => blocks.weekdays }),
    dates: t.field({ type: ['Date'], resolve: ({ blocks }) => blocks.dates }),
    periods: t.field({ type: [Period], items: FEW, resolve: ({ blocks }) => blocks.periods }),
    holidays: t.stringList({ resolve: ({ blocks }) => blocks.holidays }),
    ics: t.string({
      nullable: true,
      description: 'The file as it was given. Only admins and editors get it.',
      resolve: ({ ics }, _, { principal }) => (['ADMIN', 'EDITOR'].includes(principal.role) ? ics : null),
    }),
    comingDays: t.field({
      type: [BlockedDay],
      items: FEW,
      cost: 100,
      description: 'The holidays, dates and all-day events of the next 366 days, from today in UTC.',
      resolve: async ({ id }, _, { load, now }) => upcomingBlocks(await required(load.calendar(id)), now),
    }),
    updatedAt: t.expose('updatedAt', { type: 'DateTime', description: 'When what it blocks last changed.' }),
    updatedBy: t.field({
      type: Principal,
      nullable: true,
      description: 'Null when an upgrade brought new holiday data.',
      resolve: ({ updatedById }, _, { load }) => load.principal(updatedById),
    }),
  }),
})

const HolidayRegion = builder.objectRef<Region>('HolidayRegion').implement({
  description: 'A country or region whose public holidays are known. The data is from date-holidays (CC BY-SA 4.0).',
  fields: (t) => ({ code: t.exposeString('code'), name: t.exposeString('name') }),
})

const CalendarConnection = connectionOf(Calendar)

builder.queryFields((t) => ({
  calendar: t.field({
    type: Calendar,
    nullable: true,
    access: 'everyone',
    description: 'A calendar by its id.',
    args: { id: t.arg.id({ required: true }) },
    resolve: (_, { id }, { find }) => find.calendar(checkedId(id, 'Calendar')),
  }),
  calendarByName: t.field({
    type: Calendar,
    nullable: true,
    access: 'everyone',
    description: 'A calendar by its name, in any letter case.',
    args: { name: t.arg.string({ required: true }) },
    resolve: (_, { name }, { find }) => find.calendarByName(name.trim()),
  }),
  calendars: t.field({
    type: CalendarConnection,
    access: 'everyone',
    description: "The calendars that the caller's new jobs can use, newest first.",
    args: pageArgs(t.arg),
    resolve: (_, page, context) =>
      listPage<Model.Calendar>(context, 'Calendar', page, calendarListing(context.find.homeId)),
  }),
  holidayRegions: t.field({
    type: [HolidayRegion],
    items: 700,
    access: 'everyone',
    description: "What a calendar's `holidays` can name.",
    resolve: holidayRegions,
  }),
}))

const SaveCalendarInput = builder.inputType('SaveCalendarInput', {
  description: 'All that the calendar blocks. What is left out is not kept.',
  fields: (t) => ({
    name: t.string({ required: true }),
    weekdays: t.field({ type: [Weekday] }),
    dates: t.field({ type: ['Date'] }),
    periods: t.field({ type: [PeriodInput] }),
    holidays: t.stringList({ description: 'The public holidays of countries or regions, as US or DE-BY.' }),
    ics: t.string({ description: 'The text of an .ics file, whose events are blocked.' }),
    dryRun: t.boolean(dryRun),
  }),
})

const DeleteCalendarInput = builder.inputType('DeleteCalendarInput', {
  fields: (t) => ({ id: t.id({ required: true }) }),
})

const CalendarPayload = payloadOf<{ calendar: Model.Calendar | null }>(
  'CalendarPayload',
  'The saved calendar, which is null in a dry run.',
)
builder.objectField(CalendarPayload, 'calendar', (t) => t.expose('calendar', { type: Calendar, nullable: true }))

const DeleteCalendarPayload = payloadOf<{ id: string }>('DeleteCalendarPayload', 'What was deleted.')
builder.objectField(DeleteCalendarPayload, 'deletedId', (t) => t.exposeID('id', { nullable: true }))

builder.mutationFields((t) => ({
  saveCalendar: t.field({
    type: CalendarPayload,
    access: 'editors',
    description: 'Saves a calendar. Under a name that exists it keeps its id, and holds at once for all its jobs.',
    args: { input: t.arg({ type: SaveCalendarInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ calendar: await saveCalendar(caller, input) }),
  }),
  deleteCalendar: t.field({
    type: DeleteCalendarPayload,
    access: 'editors',
    description: 'Deletes a calendar that no live job uses.',
    args: { input: t.arg({ type: DeleteCalendarInput, required: true }) },
    resolve: (_, { input }, { caller }) => deleteCalendar(caller, input),
  }),
}))
