import type { ArgBuilder } from '@pothos/core'
import {
  type Bucket,
  bucketsOf,
  MAX_BUCKETS,
  type Period,
  periodOf,
  type Sum,
  USUAL_BUCKETS,
} from '../../domain/fire/statistics.ts'
import { DAY, SECOND } from '../../domain/time.ts'
import { builder } from '../builder.ts'
import { clamped, type SentArguments, WHOLE_TABLE } from '../field-options.ts'
import { CronJob } from './refs.ts'

const total = (sums: Bucket['sums'], measure: 'fires' | 'started' | 'latenessSumMs' | 'timed' | 'runSumMs') =>
  sums.reduce((sum, row) => sum + row[measure], 0)

const Tally = builder.objectRef<Bucket>('Tally').implement({
  description: 'The ended fires that were scheduled for a span of time.',
  fields: (t) => {
    const count = (outcomes: string[], description?: string) =>
      t.int({
        description,
        resolve: ({ sums }) =>
          total(
            sums.filter((sum) => outcomes.includes(sum.outcome)),
            'fires',
          ),
      })
    return {
      start: t.expose('start', { type: 'DateTime' }),
      fires: t.int({
        description: 'The sum of the other counts, apart from `failedRuns`.',
        resolve: ({ sums }) => total(sums, 'fires'),
      }),
      success: count(['SUCCESS']),
      partial: count(['PARTIAL']),
      failed: count(['FAILED']),
      skipped: count(['SKIPPED']),
      timeout: count(['TIMEOUT']),
      unknown: count(['UNKNOWN']),
      handedOff: count(['HANDED_OFF', 'RUN_FAILED'], 'Fires that started a workflow run, however that went.'),
      failedRuns: count(['RUN_FAILED'], 'Those among `handedOff` whose run failed.'),
      meanLatenessMs: t.float({
        nullable: true,
        description: 'Null if none of them started.',
        resolve: ({ sums }) =>
          total(sums, 'started') > 0 ? total(sums, 'latenessSumMs') / total(sums, 'started') : null,
      }),
      maxLatenessMs: t.float({
        nullable: true,
        resolve: ({ sums }) =>
          total(sums, 'started') > 0 ? Math.max(...sums.map((sum) => sum.latenessMaxMs ?? 0)) : null,
      }),
      meanRunMs: t.float({
        nullable: true,
        description:
          'From the start of a fire to its end, or to that of its workflow run. Null if none of them took any time.',
        resolve: ({ sums }) => (total(sums, 'timed') > 0 ? total(sums, 'runSumMs') / total(sums, 'timed') : null),
      }),
      maxRunMs: t.float({
        nullable: true,
        resolve: ({ sums }) => (total(sums, 'timed') > 0 ? Math.max(0, ...sums.map((sum) => sum.runMaxMs ?? 0)) : null),
      }),
    }
  },
})

const Statistics = builder.objectRef<Period & { sums: Sum[] }>('Statistics').implement({
  description: 'Results, lateness and run time over a period, which is widened to whole buckets.',
  fields: (t) => ({
    since: t.expose('since', { type: 'DateTime' }),
    until: t.expose('until', { type: 'DateTime' }),
    bucketSeconds: t.int({ resolve: ({ bucketMs }) => bucketMs / SECOND }),
    total: t.field({ type: Tally, resolve: ({ since, sums }) => ({ start: since, sums }) }),
    buckets: t.field({
      type: [Tally],
      items: 'parentSize',
      description: 'Oldest first, empty ones too.',
      resolve: (period) => bucketsOf(period, period.sums),
    }),
  }),
})

const periodArgs = (arg: ArgBuilder<typeof builder.$inferSchemaTypes>) => ({
  since: arg({ type: 'DateTime', description: 'A day before `until` by default.' }),
  until: arg({ type: 'DateTime', description: 'Now by default.' }),
  bucketSeconds: arg.int({
    description: 'A multiple of 60 that gives 1,500 buckets at most; by default, up to 60 buckets.',
  }),
})

function bucketsAsked({ since, until, bucketSeconds }: SentArguments): number {
  if (typeof bucketSeconds !== 'number') return USUAL_BUCKETS
  const timeOf = (value: unknown) => (typeof value === 'string' ? Date.parse(value) : Date.now())
  const span = since == null ? DAY : timeOf(until) - timeOf(since)
  return clamped(span / (bucketSeconds * SECOND), MAX_BUCKETS, MAX_BUCKETS)
}

builder.queryField('statistics', (t) =>
  t.field({
    type: Statistics,
    access: 'everyone',
    description: 'Results, lateness and run time of all the jobs that the caller may see.',
    cost: WHOLE_TABLE,
    args: periodArgs(t.arg),
    size: bucketsAsked,
    async resolve(_, args, { find, now }) {
      const period = periodOf(args, now)
      return { ...period, sums: await find.sums(period) }
    },
  }),
)

builder.objectField(CronJob, 'statistics', (t) =>
  t.field({
    type: Statistics,
    description: 'Results, lateness and run time of the kept fires of the lineage.',
    args: periodArgs(t.arg),
    size: bucketsAsked,
    async resolve(job, args, { find, now }) {
      const period = periodOf(args, now)
      return { ...period, sums: await find.sumsOfLineage(job.lineageId, period) }
    },
  }),
)
