import { calendarsOf, type Occurring, timelineOfJob } from '../job/timeline.ts'
import { refuse } from '../refusal.ts'
import { END_OF_TIME, timelineOf } from '../schedule/index.ts'
import { DAY } from '../time.ts'

const MOST_SHIFTED_A_DAY = 1440

/** Refuses exceptions that a job of this tenant cannot have with this schedule. */
export function checkExcept(job: Omit<Occurring, 'skips'>, tenantId: string | null, now: Date): void {
  const { except } = job
  if (!except) return
  const own = calendarsOf(job).filter((calendar) => calendar.tenantId === tenantId)
  const unknown = except.calendarIds.find((id) => !own.some((calendar) => calendar.id === id))
  if (unknown !== undefined) {
    refuse('NOT_FOUND', `There is no calendar with the id ${unknown.slice(0, 40)}.`, ['except', 'calendarIds'])
  }
  const timeline = timelineOf(job.schedule)
  const first = except.shift === 'NONE' ? null : timeline.next(+now, END_OF_TIME)
  if (first !== null && timeline.count(first, first + DAY) > MOST_SHIFTED_A_DAY) {
    const message = 'shift is for schedules that occur 1,440 times a day at most. Leave it out.'
    refuse('INVALID_INPUT', message, ['except', 'shift'])
  }
}

/** Whether the schedule has occurrences left, and the exceptions block them all. */
export const isBlockedForEver = (job: Occurring, now: Date): boolean =>
  job.except !== null &&
  timelineOfJob(job).next(+now, END_OF_TIME) === null &&
  timelineOf(job.schedule).next(+now, END_OF_TIME) !== null

export function requireFreeOccurrence(job: Occurring, now: Date): void {
  if (!isBlockedForEver(job, now)) return
  refuse('NO_FUTURE_OCCURRENCE', 'The exceptions block every occurrence of the schedule.', ['except'])
}

/** Once a job has ended its calendars can be deleted, and a copy of it does without those. */
export function exceptOfCopy(job: Omit<Occurring, 'skips'>): Occurring['except'] {
  const calendarIds = calendarsOf(job).map(({ id }) => id)
  return job.except && calendarIds.length + job.except.periods.length > 0 ? { ...job.except, calendarIds } : null
}
