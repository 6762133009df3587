// Reads the parts of a job in the API's answers by the specification, for the CLI, MCP and the dashboard.

import type { Field, Kind } from '../spec/index.ts'
import type { ExceptFragment, ExceptInput } from './generated/graphql.ts'
import { spec } from './generated/spec.ts'

export { spec }

type Part = { __typename: string }

function kindOf<Known extends Kind>(kinds: Known[], { __typename }: Part): Known {
  const kind = kinds.find(({ typeName }) => typeName === __typename)
  if (!kind) throw new Error(`${__typename} is unknown to this version of cronfire.`)
  return kind
}

export const scheduleKindOf = (schedule: Part) => kindOf(spec.schedules, schedule)
export const targetKindOf = (target: Part) => kindOf(spec.targets, target)

export const isClaimed = ({ fields }: Kind): boolean => fields.some(({ reference }) => reference === 'agent')

/** Whether a field of the policy has any effect on a target of this kind. A callback is judged by silence, as an agent is. */
export function governs(
  { name, agentsOnly }: Field,
  kind: Kind & { onlyPolicy?: string[] },
  callsBack = false,
): boolean {
  if (kind.onlyPolicy) return kind.onlyPolicy.includes(name)
  return !agentsOnly || isClaimed(kind) || (callsBack && name === 'silenceTimeoutSeconds')
}

/** A field's value, with an agent or a workflow by its id or its name. Secrets give their names. */
export function fieldValue(part: object, field: Field, by: 'id' | 'name'): unknown {
  const value = Reflect.get(part, field.resultKey)
  return field.reference === 'agent' || field.reference === 'workflow' ? value[by] : value
}

type Settled = { startAtGiven?: boolean; expression?: string; dialect?: string }

/** A schedule without an interval's default start or a dialect that goes without saying, for whoever edits or exports it. */
export function asGiven<Schedule extends Part & Settled>(schedule: Schedule): Schedule {
  if (schedule.dialect === 'STANDARD' && !schedule.expression?.includes('?')) return { ...schedule, dialect: null }
  return schedule.startAtGiven === false ? { ...schedule, startAt: null } : schedule
}

/** Whether a cron expression or a rule says which zone it is in, so that no default may be sent with it. */
export const namesItsZone = (text: string): boolean =>
  /^\s*(CRON_)?TZ=|DTSTART(;[^:]*TZID=|[^:]*:[\dT:-]+Z)/i.test(text)

export interface Formats {
  json(value: unknown): string
  seconds(count: number): string
  time(instant: string): string
}

/** A field's value for a person to read. It is empty when unset, or when it is content that they may not read. */
export function fieldText(part: object, field: Field, formats: Formats): string {
  const value = fieldValue(part, field, 'name')
  if (value == null) return ''
  if (field.type === 'json') return formats.json(value)
  if (field.type === 'instant') return formats.time(String(value))
  if (field.type === 'boolean') return value ? 'Yes' : field.default ? 'No' : ''
  if (field.unit === 'seconds') return value ? formats.seconds(Number(value)) : ''
  return Array.isArray(value) ? value.join(', ') : String(value)
}

/** A job's exceptions, as they would be given again. */
export function exceptInput(except?: ExceptFragment | null): ExceptInput | null {
  if (!except) return null
  const { calendars, ...rest } = except
  return { ...rest, calendarIds: calendars.map(({ id }) => id) }
}
