import { DAY, SECOND } from '../../domain/time.ts'
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE } from '../connection.ts'

/** As sent, so not yet checked. A bad value is refused later, and its price does not matter. */
export type Arguments = Record<string, unknown>

const property = (value: unknown, key: string): unknown => Reflect.get(Object(value), key)

const within = (most: number, value: unknown, usual: number) =>
  typeof value === 'number' && !Number.isNaN(value) ? Math.min(Math.max(value, 0), most) : usual

export const pageSize = ({ first, last }: Arguments) => within(MAX_PAGE_SIZE, first ?? last, DEFAULT_PAGE_SIZE)

const occurrences = ({ count }: Arguments) => within(1000, count, 5)

function buckets({ since, until, bucketSeconds }: Arguments): number {
  if (typeof bucketSeconds !== 'number') return 60
  const timeOf = (value: unknown) => (typeof value === 'string' ? Date.parse(value) : Date.now())
  const span = since == null ? DAY : timeOf(until) - timeOf(since)
  return within(1500, span / (bucketSeconds * SECOND), 1500)
}

/** Fields whose arguments say how many items they, or the lists just below them, will have. Connections aside. */
export const sizers: Record<string, (args: Arguments) => number> = {
  'CronJob.nextOccurrences': occurrences,
  'Query.previewSchedule': occurrences,
  'CronJob.statistics': buckets,
  'Query.statistics': buckets,
  'Mutation.claimFires': ({ input }) => within(100, property(input, 'limit'), 1),
  'Mutation.createCronJobs': ({ input }) => within(1000, property(property(input, 'jobs'), 'length'), 1),
}

/** The lists that take their length from the field above them. */
export const sizedByParent =
  /Connection\.(nodes|edges)$|^(Statistics\.buckets|ClaimFiresPayload\.claims|CreateCronJobsPayload\.\w+)$/

/** The length that other lists of objects are taken to have. */
export const USUAL_LENGTH = 10
export const lengths: Record<string, number> = {
  'CronJob.recentFires': 20,
  'Workflow.steps': 20,
  'WorkflowRun.steps': 20,
  '__Schema.types': 200,
  '__Type.fields': 4,
  '__Type.inputFields': 1,
  '__Type.interfaces': 1,
  '__Type.possibleTypes': 1,
  '__Field.args': 1,
}

/** A field costs 1. A root field runs a statement of its own, and these others count or sum whole tables. */
export function priceOf(coordinate: string): number {
  if (/\.(totalCount|openFires|overdueJobs)$|^Query\.statistics$/.test(coordinate)) return 2000
  return /^(Query|Mutation)\.[^_]/.test(coordinate) ? 100 : 1
}

/** An argument costs 1 for this many characters, each time that it is used. */
export const CHARACTERS_PER_POINT = 64
