import type { ObjectFieldBuilder } from '@pothos/core'
import type * as Model from '../../domain/model.ts'
import { type UsagePeriod, type UsageSum, usagePeriodOf } from '../../domain/tenant/usage.ts'
import { SECOND } from '../../domain/time.ts'
import { tenantListing } from '../../store/listings.ts'
import { builder } from '../builder.ts'
import { connectionOf, listPage, pageArgs } from '../connection.ts'
import { FEW } from '../field-options.ts'
import { CronJob, Node, Principal, Tenant, Workflow } from './refs.ts'
import { TargetKind } from './target.ts'

export const quotaDescriptions: Record<keyof Model.Quotas, { description: string }> = {
  maxLiveJobs: { description: 'How many jobs that are not terminal it may have, whoever made them.' },
  maxFiresPerHour: { description: 'Past this, its fires are skipped, manual ones too.' },
  maxRunning: { description: 'How many of its fires and steps may be delivered or claimed at once. The others wait.' },
  minIntervalSeconds: { description: 'The least time between two occurrences of a job.' },
  allowedTargets: { description: 'The kinds of target that its jobs and workflow steps may have. Never COMMAND.' },
}

const quotaFields = (t: ObjectFieldBuilder<typeof builder.$inferSchemaTypes, Model.Quotas>) => ({
  maxLiveJobs: t.exposeInt('maxLiveJobs', quotaDescriptions.maxLiveJobs),
  maxFiresPerHour: t.exposeInt('maxFiresPerHour', { nullable: true, ...quotaDescriptions.maxFiresPerHour }),
  maxRunning: t.exposeInt('maxRunning', { nullable: true, ...quotaDescriptions.maxRunning }),
  minIntervalSeconds: t.exposeInt('minIntervalSeconds', quotaDescriptions.minIntervalSeconds),
  allowedTargets: t.expose('allowedTargets', { type: [TargetKind], ...quotaDescriptions.allowedTargets }),
})

export const TenantDefaults = builder.objectRef<Model.Quotas>('TenantDefaults').implement({
  description: 'The quotas of every tenant that has none of its own. Null is no limit.',
  fields: quotaFields,
})

const TenantUsage = builder.objectRef<UsagePeriod & { sums: UsageSum[] }>('TenantUsage').implement({
  description: "A tenant's ended fires that were scheduled for a period, also those of jobs that it has deleted.",
  fields: (t) => {
    const total = (sums: UsageSum[], measure: 'fires' | 'runMs') => sums.reduce((sum, row) => sum + row[measure], 0)
    const count = (wanted: string) =>
      t.int({
        resolve: ({ sums }) =>
          total(
            sums.filter(({ outcome }) => outcome === wanted),
            'fires',
          ),
      })
    return {
      since: t.expose('since', { type: 'DateTime' }),
      until: t.expose('until', { type: 'DateTime' }),
      fires: t.int({ description: 'The sum of the other counts.', resolve: ({ sums }) => total(sums, 'fires') }),
      success: count('SUCCESS'),
      partial: count('PARTIAL'),
      failed: count('FAILED'),
      skipped: count('SKIPPED'),
      timeout: count('TIMEOUT'),
      unknown: count('UNKNOWN'),
      handedOff: count('HANDED_OFF'),
      runSeconds: t.float({
        description: 'From the start of each fire to its result, or to the end of its workflow run.',
        resolve: ({ sums }) => total(sums, 'runMs') / SECOND,
      }),
    }
  },
})

/** Each sums rows of one tenant. */
const COST_OF_SUM = 100

Tenant.implement({
  description: 'An end user or customer, with the quotas that hold for it. To its principals, nothing else exists.',
  interfaces: [Node],
  fields: (t) => ({
    key: t.exposeString('key', { description: "Your own name for it, such as a user's id." }),
    ...quotaFields(t as never),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    liveJobs: t.int({
      nullable: true,
      description: 'What counts towards `maxLiveJobs`. Null for agents.',
      cost: COST_OF_SUM,
      resolve: (tenant, _, { find }) => find.liveJobsOf(tenant),
    }),
    usage: t.field({
      type: TenantUsage,
      nullable: true,
      description: 'Fires, results and run time over a period, which is widened to whole minutes. Null for agents.',
      cost: COST_OF_SUM,
      args: {
        since: t.arg({ type: 'DateTime', description: 'A day before `until` by default.' }),
        until: t.arg({ type: 'DateTime', description: 'Now by default.' }),
      },
      async resolve(tenant, args, { find, now }) {
        const period = usagePeriodOf(args, now)
        const sums = await find.usageOf(tenant, period)
        return sums && { ...period, sums }
      },
    }),
  }),
})

const owner = { type: Tenant, nullable: true, description: 'Null for what belongs to the service.' } as const
builder.objectField(CronJob, 'tenant', (t) =>
  t.field({ ...owner, resolve: ({ tenantId }, _, { load }) => load.tenant(tenantId) }),
)
builder.objectField(Workflow, 'tenant', (t) =>
  t.field({ ...owner, resolve: ({ tenantId }, _, { load }) => load.tenant(tenantId) }),
)
builder.objectField(Principal, 'tenant', (t) =>
  t.field({ ...owner, resolve: ({ tenantId }, _, { load }) => load.tenant(tenantId) }),
)

const TenantConnection = connectionOf(Tenant, { counted: true })

builder.queryFields((t) => ({
  tenants: t.field({
    type: TenantConnection,
    access: 'people',
    description: "Tenants, newest first. A tenant's people see only their own.",
    args: { search: t.arg.string({ description: 'Part of the key, in any letter case.' }), ...pageArgs(t.arg) },
    resolve: (_, { search, ...page }, context) =>
      listPage<Model.Tenant>(context, 'Tenant', page, tenantListing({ search })),
  }),
  tenant: t.field({
    type: Tenant,
    nullable: true,
    access: 'everyone',
    description: 'A tenant by its key or, without one, the tenant in which this request acts.',
    args: { key: t.arg.string() },
    resolve: (_, { key }, { find, principal }) =>
      key == null ? find.tenant(principal.tenant?.id) : find.tenantByKey(key),
  }),
  tenantDefaults: t.field({
    type: TenantDefaults,
    access: 'admins',
    description: 'The quotas of every tenant that has none of its own. For admins.',
    resolve: (_, __, { find }) => find.tenantDefaults(),
  }),
  sharedAgents: t.field({
    type: [Principal],
    items: FEW,
    access: 'everyone',
    description: 'The agents of the service that every tenant may target.',
    resolve: (_, __, { find }) => find.sharedAgents(),
  }),
}))
