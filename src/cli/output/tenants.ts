import type { TenantDefaults, TenantRowFragment } from '../generated/graphql.ts'
import { type Field, fields, table } from './table.ts'
import { dim, type Line, red } from './text.ts'
import { exactDuration, localTime, when } from './time.ts'

type Usage = NonNullable<TenantRowFragment['usage']>

const number = (value: number) => value.toLocaleString('en')
const runTime = ({ runSeconds }: Usage) =>
  runSeconds < 10 ? `${Number(runSeconds.toFixed(1))}s` : exactDuration(Math.round(runSeconds))
const liveJobs = ({ liveJobs, maxLiveJobs }: TenantRowFragment) => `${number(liveJobs ?? 0)} of ${number(maxLiveJobs)}`

export const periodOf = ({ since, until }: Usage) => `${localTime(since)} to ${localTime(until)}`

export function tenantTable(tenants: TenantRowFragment[], width: number): Line[] {
  const used = (title: string, cell: (usage: Usage) => Line) => ({
    title,
    cell: ({ usage }: TenantRowFragment) => (usage ? cell(usage) : dim('-')),
  })
  const losses = (count: number) => (count > 0 ? red(number(count)) : '0')
  return table(
    tenants,
    [
      { title: 'KEY', cell: ({ key }) => key, whenNarrow: 'cut' },
      { title: 'LIVE JOBS', cell: liveJobs },
      used('FIRES', ({ fires }) => number(fires)),
      used('SUCCESS', ({ success }) => number(success)),
      used('LOST', ({ failed, timeout, unknown }) => losses(failed + timeout + unknown)),
      used('SKIPPED', ({ skipped }) => number(skipped)),
      used('RUN TIME', runTime),
      { title: 'CREATED', cell: ({ createdAt }) => when(createdAt), whenNarrow: 'drop' },
    ],
    width,
  )
}

export function quotaFields(quotas: TenantDefaults): Field[] {
  const limit = (most?: number | null) => (most == null ? 'no limit' : number(most))
  return [
    ['Max live jobs', limit(quotas.maxLiveJobs)],
    ['Min interval', quotas.minIntervalSeconds > 0 ? exactDuration(quotas.minIntervalSeconds) : 'no limit'],
    ['Allowed targets', quotas.allowedTargets.join(', ').toLowerCase() || 'none'],
    ['Max fires per hour', limit(quotas.maxFiresPerHour)],
    ['Max running', limit(quotas.maxRunning)],
  ]
}

function usageFields(usage: Usage): Field[] {
  const { success, partial, failed, timeout, unknown, skipped, handedOff } = usage
  const results = Object.entries({ success, partial, failed, timeout, unknown, skipped, 'handed off': handedOff })
  const counted = results.flatMap(([result, count]) => (count > 0 ? `${number(count)} ${result}` : []))
  return [
    ['Period', periodOf(usage)],
    ['Fires', [number(usage.fires), dim(counted.length > 0 ? ` (${counted.join(', ')})` : '')]],
    ['Run time', runTime(usage)],
  ]
}

export function tenantDetails(tenant: TenantRowFragment): Line[] {
  return fields([
    ['Key', tenant.key],
    ['Created', when(tenant.createdAt)],
    ...quotaFields(tenant),
    ['Live jobs', tenant.liveJobs != null && number(tenant.liveJobs)],
    ...(tenant.usage ? usageFields(tenant.usage) : []),
  ])
}
