import type { FieldMap, ObjectFieldBuilder } from '@pothos/core'
import { integer, parse } from '../../commands/inputs/parse.ts'
import { blockedBetween, type Occurring, timelineOfJob } from '../../domain/job/timeline.ts'
import { refuse } from '../../domain/refusal.ts'
import { checkCron, clockIn, endingAt, firstOf, type Month, monthOf } from '../../domain/schedule/index.ts'
import { builder } from '../builder.ts'
import { runsLeftAt } from '../timing.ts'
import { BlockedOccurrence } from './except.ts'

export type Previewed = { job: Occurring; from: number }

export type Limits = { runs: number; expiresAt: Date | null }

const MOST_MONTHS_AHEAD = 1200

type Day = Month['days'][number] & Previewed & { timezone: string }

const isOn = ({ start, end }: Day, time: number | null) => time !== null && time >= start && time < end

const blockedOn = ({ job, from, start, end }: Day) =>
  from < end - 1 ? blockedBetween(job, Math.max(from, start - 1), end - 1) : []

const ScheduleDay = builder.objectRef<Day>('ScheduleDay').implement({
  description: "One day of a schedule's month.",
  fields: (t) => ({
    date: t.exposeInt('date', { description: 'The day of the month, from 1.' }),
    count: t.exposeInt('count', { description: "How many occurrences it has after the preview's `from`." }),
    blocked: t.field({
      type: BlockedOccurrence,
      nullable: true,
      description: "The first of the day's own occurrences that is left out or moves away.",
      resolve: (day) => blockedOn(day).find(({ at }) => isOn(day, at)),
    }),
    movedHere: t.field({
      type: BlockedOccurrence,
      nullable: true,
      description: 'The first occurrence that moves to this day from another.',
      resolve: (day) => blockedOn(day).find(({ movedTo }) => isOn(day, movedTo)),
    }),
    firstTime: t.string({
      nullable: true,
      description: 'What the clock reads at the first of them, as `09:30:00`.',
      resolve: ({ first, timezone }) => (first === null ? null : clockIn(timezone, first).toISOString().slice(11, 19)),
    }),
  }),
})

const ScheduleMonth = builder.objectRef<Month & Previewed>('ScheduleMonth').implement({
  description: 'A month of a schedule, day by day.',
  fields: (t) => ({
    year: t.exposeInt('year'),
    month: t.exposeInt('month', { description: 'January is 1.' }),
    timezone: t.exposeString('timezone', { description: 'The zone whose days these are.' }),
    days: t.field({
      type: [ScheduleDay],
      items: 31,
      resolve: ({ days, timezone, job, from }) => days.map((day) => ({ ...day, timezone, job, from })),
    }),
  }),
})

export const monthField = <Preview extends Partial<Previewed & Limits>>(
  t: ObjectFieldBuilder<typeof builder.$inferSchemaTypes, Preview>,
): FieldMap[string] =>
  t.field({
    type: ScheduleMonth,
    nullable: true,
    cost: 100,
    description: 'One month of it, for a calendar.',
    args: {
      ahead: t.arg.int({ required: true, description: 'Months after that of the first occurrence, which is 0.' }),
      timezone: t.arg.string({ description: "The zone whose days are meant; by default, the schedule's." }),
    },
    async resolve({ job, from = 0, runs = Infinity, expiresAt = null }, { ahead, timezone }) {
      const flaw = timezone != null && checkCron('@daily', timezone)
      if (flaw) refuse('INVALID_INPUT', flaw.message, ['timezone'])
      const months = parse(integer(-MOST_MONTHS_AHEAD, MOST_MONTHS_AHEAD), ahead, ['ahead'])
      if (!job) return null
      const timeline = endingAt(timelineOfJob(job), expiresAt)
      const month = monthOf(timeline, from, months, timezone ?? undefined)
      const left = await runsLeftAt(timeline, runs, from, (month.days[0]?.start ?? 0) - 1)
      const counts = firstOf(
        month.days.map(({ count }) => count),
        left,
      )
      const days = month.days.map((day, index) => {
        const count = counts[index] ?? 0
        return { ...day, count, first: count > 0 ? day.first : null }
      })
      return { ...month, days, job, from }
    },
  })
