import { fieldText, targetKindOf } from '../../client/definition.ts'
import { inOrder } from '../../client/in-order.ts'
import { stringifyJson } from '../../json.ts'
import type { CronJobFragment, Diagnosis, JobRowFragment, ScheduleFragment } from '../generated/graphql.ts'
import { outcome } from './fires.ts'
import { type Column, type Field, fields, table } from './table.ts'
import { cyan, dim, green, type Line, linesOf, red, type Span, shellWord, yellow } from './text.ts'
import { exactDuration, localTime, localZone, relativeTime, when } from './time.ts'

type Owned = { tenant?: { key: string } }

export function jobTable(jobs: readonly (JobRowFragment & Owned)[], width: number): Line[] {
  const zone = localZone()
  const owner: Column<Owned> = { title: 'TENANT', cell: ({ tenant }) => tenant?.key ?? dim('-'), whenNarrow: 'cut' }
  return table<JobRowFragment & Owned>(
    jobs,
    [
      { title: 'NAME', cell: (job) => job.name, whenNarrow: 'cut' },
      ...(jobs.some(({ tenant }) => tenant) ? [owner] : []),
      { title: 'STATUS', cell: jobStatus },
      {
        title: 'SCHEDULE',
        cell: (job) => shortSchedule(job.schedule, zone) + (job.except ? ', with exceptions' : ''),
        whenNarrow: 'cut',
      },
      {
        title: 'LAST RESULT',
        cell: ({ lastFire }) =>
          lastFire ? [outcome(lastFire), dim(` ${relativeTime(lastFire.scheduledFor)}`)] : dim('-'),
      },
      {
        title: 'NEXT FIRE',
        cell: (job) =>
          job.nextFireAt ? when(job.nextFireAt) : dim(job.pausedUntil ? `resumes ${localTime(job.pausedUntil)}` : '-'),
      },
      { title: 'ID', cell: (job) => dim(job.id), whenNarrow: 'drop' },
    ],
    width,
  )
}

export function jobStatus(job: Pick<JobRowFragment, 'status' | 'overdue' | 'failing' | 'draft'>): Span {
  const { status, overdue, failing, draft } = job
  if (overdue) return red('OVERDUE')
  if (failing && status !== 'FAILED') return red(`${status}, failing`)
  if (draft && status === 'ACTIVE') return yellow('DRAFT')
  const colour = {
    ACTIVE: green,
    FIRING: cyan,
    PAUSED: yellow,
    FAILED: red,
    COMPLETED: dim,
    EXPIRED: dim,
    CANCELLED: dim,
  }
  return colour[status](status)
}

/** Names the zone only where it is not `usualZone`. */
function shortSchedule(schedule: ScheduleFragment, usualZone?: string): string {
  switch (schedule.__typename) {
    case 'CronSchedule':
      return schedule.timezone === usualZone ? schedule.expression : `${schedule.expression} (${schedule.timezone})`
    case 'RecurrenceSchedule':
      // Up to the zone, its words are shorter and plainer than its rule.
      return schedule.description.replace(/ \((.*?)\).*/, (_, zone) => (zone === usualZone ? '' : ` (${zone})`))
    case 'IntervalSchedule':
      return `every ${exactDuration(schedule.everySeconds)}`
    case 'OnceSchedule':
      return `once, ${localTime(schedule.runAt)}`
  }
}

export function jobDetails(job: CronJobFragment & Owned, more: Field[] = []): Line[] {
  const { schedule, policy } = job
  const bounds = schedule.__typename === 'OnceSchedule' ? undefined : schedule
  const { onlyPolicy } = targetKindOf(job.target)
  const settings = Object.entries(policy)
    .filter(([name, value]) => value !== null && (onlyPolicy?.includes(name) ?? true))
    .map(([name, value]) => `${name} ${value}`)
  return fields([
    ['Name', job.name],
    ['Description', ...(job.description ? linesOf(job.description) : [])],
    ['Id', job.id],
    ['Tenant', job.tenant?.key],
    ['Key', job.dedupeKey],
    ['Labels', job.labels.join(', ')],
    ['Status', [jobStatus(job), dim(job.cancellationReason ? ` (${job.cancellationReason})` : '')]],
    schedule.__typename === 'RecurrenceSchedule'
      ? ['Schedule', ...linesOf(schedule.rule), dim(schedule.description)]
      : [
          'Schedule',
          shortSchedule(schedule),
          (schedule.__typename === 'CronSchedule' || job.except) && dim(schedule.description),
        ],
    ['Starts', bounds?.startAt && when(bounds.startAt)],
    ['Ends', bounds?.endAt && when(bounds.endAt)],
    ['Expires', job.expiresAt && when(job.expiresAt)],
    ['Resumes', job.pausedUntil && when(job.pausedUntil)],
    ['Skips', ...job.skippedOccurrences.map(when)],
    ['Next fire', job.nextFireAt && when(job.nextFireAt)],
    ['Runs', `${job.runCount}${job.maxRuns ? ` of ${job.maxRuns}` : ''} scheduled`],
    ...targetFields(job.target),
    ['References', job.templates && 'filled in'],
    pingUrlField(job.target),
    ['Policy', ...settings.flatMap((_, index) => (index % 2 ? [] : settings.slice(index, index + 2).join(', ')))],
    ...more,
    ['Diagnosis', ...diagnosisLines(job.diagnosis)],
  ])
}

/** Where the terminal's label is not the field's own. */
const LABELS: Record<string, string> = { 'command.stdin': 'Stdin', 'message.text': 'Message', 'webhook.url': 'Webhook' }

function targetFields(target: CronJobFragment['target']): Field[] {
  const kind = targetKindOf(target)
  const formats = { json: (value: unknown) => stringifyJson(value), seconds: exactDuration, time: localTime }
  // A webhook's method and URL share one line.
  const request = target.__typename === 'WebhookTarget' && {
    url: `${target.method} ${target.url ?? target.origin}`,
    method: null,
  }
  return inOrder(kind.fields, ['command', 'directory', 'stdin', 'env'], ['timeoutSeconds']).map((field) => {
    const text = fieldText({ ...target, ...request }, field, formats)
    return [LABELS[`${kind.name}.${field.name}`] ?? field.label, ...(text ? linesOf(text) : [])]
  })
}

export function diagnosisLines({ stage, summary, hint }: Diagnosis): Line[] {
  const local = summary.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, (instant) => localTime(instant))
  return [stage === 'HEALTHY' ? green(local) : yellow(local), ...(hint ? [hint] : [])]
}

/** A command line to copy, such as `cronfire why 'nightly backup'`. */
export function suggestion(...words: string[]): Span {
  return cyan(['cronfire', ...words.map(shellWord)].join(' '))
}

export function nextFiresField(occurrences: string[]): Field {
  return ['Next', ...occurrences.slice(0, 3).map(when)]
}

export const pingUrlField = (target: CronJobFragment['target']): Field => [
  'Ping URL',
  target.__typename === 'PingTarget' && target.pingUrl,
]
