import { randomInt } from 'node:crypto'
import { encodeTime, monotonicFactory } from 'ulid'

/** An id is a prefix that names its type, then a ULID, so ids sort by time. */
export const idPrefixes = {
  CronJob: 'job',
  Lineage: 'lin',
  Fire: 'fire',
  Message: 'msg',
  Workflow: 'wf',
  WorkflowRun: 'run',
  Confirmation: 'conf',
  Backfill: 'fill',
  Notification: 'note',
  Channel: 'chan',
  Incident: 'inc',
  Mute: 'mute',
  Calendar: 'cal',
  Pool: 'pool',
  Principal: 'usr',
  Tenant: 'ten',
  AuditEntry: 'log',
  Push: 'push',
} as const

export type IdType = keyof typeof idPrefixes

const RANDOM_LENGTH = 16
const ulid = monotonicFactory(() => randomInt(32) / 32)

export const uniqueId = (): string => ulid()

export const newId = (type: IdType): string => `${idPrefixes[type]}_${ulid()}`

export function typeOfId(id: string): IdType | undefined {
  const prefix = /^([a-z]+)_(?:[0-9A-Z]{26}){1,2}$/.exec(id)?.[1]
  return (Object.keys(idPrefixes) as IdType[]).find((type) => idPrefixes[type] === prefix)
}

/** Sorts before every fire scheduled for `time` or later, and after every earlier one. */
export const fireIdFloor = (time: Date): string => `fire_${encodeTime(Math.max(+time, 1))}`

/** One occurrence has one id, so the primary key itself forbids a second fire. */
export const scheduledFireId = (lineageId: string, scheduledFor: Date): string =>
  fireIdFloor(scheduledFor) + lineageId.slice(-RANDOM_LENGTH)

/** Sorts just after the scheduled fire of the same instant, which a retry makes up for. */
export const manualFireId = (lineageId: string, scheduledFor: Date): string =>
  scheduledFireId(lineageId, scheduledFor) + ulid()

const MANUAL_FIRE_ID_LENGTH = manualFireId('0'.repeat(RANDOM_LENGTH), new Date(0)).length

/** Whether this is the id of a manual fire, or of one of its steps. */
export const isOfManualFire = (id: string): boolean => id.length >= MANUAL_FIRE_ID_LENGTH

/** A number from 0 up to 1 that looks random, and is always the same for one id. */
export function shareOf(id: string): number {
  let hash = 0
  for (let i = 0; i < id.length; i++) hash = Math.imul(hash ^ id.charCodeAt(i), 0x9e3779b1)
  return (hash >>> 0) / 2 ** 32
}
