// When a job does not run, and the calendars that say so.
import { z } from 'zod'
import { instant, list, text } from './values.ts'

export const shifts = ['NONE', 'PREVIOUS_DAY', 'NEXT_DAY'] as const
export const weekdays = ['MONDAY', 'TUESDAY', 'WEDNESDAY', 'THURSDAY', 'FRIDAY', 'SATURDAY', 'SUNDAY'] as const

export type Weekday = (typeof weekdays)[number]

export const MAX_CALENDARS = 10

const orElse = <Value, Fallback>(schema: z.ZodType<Value>, fallback: Fallback) =>
  schema.nullish().transform((value) => value ?? fallback)

/** Neither the order nor a repeat means anything. */
const setOf = <Item extends string>(item: z.ZodType<Item>, max: number) =>
  orElse(list(item, max), []).transform((items) => [...new Set(items)].sort())

const period = z
  .object({ from: instant, until: instant })
  .refine(({ from, until }) => from < until, { path: ['until'], error: 'must be after from' })

const periods = (max: number) =>
  orElse(list(period, max), []).transform((items) => items.toSorted((a, b) => a.from - b.from || a.until - b.until))

/** In epoch milliseconds, from `from` up to, and not including, `until`. */
export type Period = z.output<typeof period>

export const except = z.object({
  calendarIds: setOf(z.string(), MAX_CALENDARS),
  periods: periods(100),
  shift: orElse(z.enum(shifts), 'NONE' as const),
  timezone: orElse(text(100), null),
})

export type Except = z.output<typeof except>

export const calendar = z.object({
  name: text(255),
  weekdays: setOf(z.enum(weekdays), 100).transform((given) => weekdays.filter((day) => given.includes(day))),
  dates: setOf(z.string(), 10_000),
  periods: periods(1000),
  holidays: setOf(text(30).toUpperCase(), 20),
  ics: orElse(z.string().max(2_000_000, 'is longer than 2,000,000 characters'), null),
})

export type GivenCalendar = z.output<typeof calendar>
