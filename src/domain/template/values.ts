// What a reference can name.
import { pastOf } from '../backfill/request.ts'
import { usesCalendars } from '../job/timeline.ts'
import type { Job, Result, Work } from '../model.ts'
import { clockIn, newestBetween, type Schedule } from '../schedule/index.ts'
import { deliveryIdOf } from '../task/task.ts'
import { DAY, MINUTE } from '../time.ts'
import type { Reference } from './syntax.ts'

/** What is known of a template's surroundings when it is saved. */
export type Setting = { of: 'job'; repeats: boolean; hasResult: boolean } | { of: 'step'; after: string[] }

/** `previousResult` is null until the job has had a success. */
export type Facts = Work & { previousResult: Result | null }

const LOOKS_BACK = [MINUTE, 60 * MINUTE, 2 * DAY, 40 * DAY, 400 * DAY, 3700 * DAY]

/** The first fire has a previous occurrence too: the one that it would have had with an earlier start. */
function withoutStart(schedule: Schedule): Schedule {
  if (schedule.kind === 'cron') return { ...schedule, startAt: null }
  if (schedule.kind === 'interval') return { ...schedule, startAt: schedule.startAt % (schedule.everySeconds * 1000) }
  return schedule
}

function timelineOf({ job, source }: Work) {
  // Only the newest version has its calendars loaded.
  const timed = source === job || usesCalendars(source) ? job : ({ ...job, ...source } as Job)
  return pastOf({ ...timed, schedule: withoutStart(timed.schedule) })
}

function previousOccurrence(work: Work): number | undefined {
  const [timeline, until] = [timelineOf(work), +work.fire.scheduledFor - 1]
  const span = LOOKS_BACK.find((span) => timeline.next(until - span, until) !== null)
  return span && newestBetween(timeline, until - span, until, 1).newest[0]
}

const instant = (time?: number) => (time === undefined ? undefined : new Date(time).toISOString())

const date = (work: Work, time?: number) =>
  time === undefined ? undefined : clockIn(timelineOf(work).timezone, time).toISOString().slice(0, 10)

/** These hold no character that needs an escape. */
const OWN: Record<string, (work: Work) => string | undefined> = {
  'fire.id': ({ fire }) => fire.id,
  'fire.deliveryId': (facts) => deliveryIdOf(facts),
  'fire.scheduledFor': ({ fire }) => fire.scheduledFor.toISOString(),
  'fire.date': (work) => date(work, +work.fire.scheduledFor),
  'previous.scheduledFor': (work) => instant(previousOccurrence(work)),
  'previous.date': (work) => date(work, previousOccurrence(work)),
}

const ownValueOf = ({ path }: Reference) => (path.length === 2 ? OWN[path.join('.')] : undefined)

export const isOwnValue = (reference: Reference): boolean => ownValueOf(reference) !== undefined

const ROOTS = ['fire', 'previous', 'previousResult', 'input', 'steps']

export const hasKnownRoot = ({ path }: Reference): boolean => ROOTS.includes(path[0] ?? '')

const isOfResult = ([part, ...rest]: string[]) =>
  part === 'output' || ((part === 'summary' || part === 'status') && rest.length === 0)

/** Why the reference can never have a value in this setting, if so. It continues "which …". */
export function flawIn(reference: Reference, setting: Setting): string | null {
  const [root, ...path] = reference.path
  if (isOwnValue(reference)) {
    return root === 'previous' && setting.of === 'job' && !setting.repeats ? 'a job that runs once does not have' : null
  }
  if (root === 'previousResult' && isOfResult(path)) {
    return setting.of === 'job' && setting.hasResult ? null : 'neither a workflow nor its steps have'
  }
  if (root === 'input' || (root === 'steps' && isOfResult(path.slice(1)))) {
    if (setting.of === 'job') return "only a workflow's steps have"
    return root === 'input' || setting.after.includes(path[0] ?? '') ? null : 'names no step that this one comes after'
  }
  const others = setting.of === 'job' ? ['previousResult.output'] : ['input', 'steps.NAME.output']
  return `is unknown. Choose from ${[...Object.keys(OWN), ...others].join(', ')}`
}

function at(root: unknown, path: string[]): unknown {
  return path.reduce((value, key) => {
    if (Array.isArray(value)) return /^\d+$/.test(key) ? value[Number(key)] : undefined
    const isObject = typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype
    return isObject && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined
  }, root)
}

const partsOf = ({ status, summary, detail, output }: Result) => ({
  status,
  summary: [summary, detail].filter(Boolean).join(': ') || null,
  output: output ?? null,
})

/** Undefined if there is none. Null is a value. */
export function lookUp(reference: Reference, facts: Facts): unknown {
  const [root, ...path] = reference.path
  if (root === 'input') return at(facts.run?.input ?? null, path)
  // Were it missing before the first success, there could never be one.
  if (root === 'previousResult') return facts.previousResult && at(partsOf(facts.previousResult), path)
  if (root !== 'steps') return ownValueOf(reference)?.(facts)
  const result = facts.steps.find(({ name }) => name === path[0])?.result
  return result ? at(partsOf(result), path.slice(1)) : undefined
}
