import type { InputFieldBuilder } from '@pothos/core'
import { deleteTenant } from '../../commands/tenant/delete-tenant.ts'
import { type IssuedToken, issueToken } from '../../commands/tenant/issue-token.ts'
import { saveTenant, saveTenantDefaults } from '../../commands/tenant/save-tenant.ts'
import type * as Model from '../../domain/model.ts'
import { builder } from '../builder.ts'
import { Role } from './principal.ts'
import { Principal, payloadOf, Tenant } from './refs.ts'
import { TargetKind } from './target.ts'
import { quotaDescriptions, TenantDefaults } from './tenant.ts'

const KEEPS = 'What is left out is kept, and null restores the default.'
const key = { required: true, description: 'Up to 255 characters of printable ASCII. Letter case counts.' } as const

const quotaInputs = (t: InputFieldBuilder<typeof builder.$inferSchemaTypes, 'InputObject'>) => ({
  maxLiveJobs: t.int(quotaDescriptions.maxLiveJobs),
  maxFiresPerHour: t.int(quotaDescriptions.maxFiresPerHour),
  maxRunning: t.int(quotaDescriptions.maxRunning),
  minIntervalSeconds: t.int(quotaDescriptions.minIntervalSeconds),
  allowedTargets: t.field({ type: [TargetKind], ...quotaDescriptions.allowedTargets }),
})

const SaveTenantInput = builder.inputType('SaveTenantInput', {
  description: KEEPS,
  fields: (t) => ({ key: t.string(key), ...quotaInputs(t) }),
})

const SaveTenantDefaultsInput = builder.inputType('SaveTenantDefaultsInput', {
  description: KEEPS,
  fields: quotaInputs,
})

const DeleteTenantInput = builder.inputType('DeleteTenantInput', { fields: (t) => ({ key: t.string(key) }) })

const IssueTokenInput = builder.inputType('IssueTokenInput', {
  fields: (t) => ({
    tenant: t.string({ required: true, description: "The tenant's key." }),
    role: t.field({ type: Role, required: true, description: 'EDITOR, VIEWER or AGENT.' }),
    name: t.string({
      description: "With the role, it tells the tenant's principals apart. By default, the role's name.",
    }),
    expiresInSeconds: t.int({ defaultValue: 3600, description: 'A year at most.' }),
  }),
})

const TenantPayload = payloadOf<{ tenant: Model.Tenant }>('TenantPayload', 'The saved or deleted tenant.')
builder.objectField(TenantPayload, 'tenant', (t) => t.expose('tenant', { type: Tenant, nullable: true }))

const TenantDefaultsPayload = payloadOf<{ defaults: Model.Quotas }>(
  'TenantDefaultsPayload',
  'The defaults as they now stand.',
)
builder.objectField(TenantDefaultsPayload, 'defaults', (t) =>
  t.expose('defaults', { type: TenantDefaults, nullable: true }),
)

const IssueTokenPayload = payloadOf<IssuedToken>('IssueTokenPayload', 'An expiring token, and whose it is.')
builder.objectFields(IssueTokenPayload, (t) => ({
  token: t.exposeString('token', { nullable: true, description: 'Shown only this once: the server keeps a hash.' }),
  expiresAt: t.expose('expiresAt', { type: 'DateTime', nullable: true }),
  principal: t.expose('principal', { type: Principal, nullable: true }),
}))

builder.mutationFields((t) => ({
  saveTenant: t.field({
    type: TenantPayload,
    access: 'admins',
    description: 'Adds a tenant, or changes the quotas of the one with this key. For admins.',
    args: { input: t.arg({ type: SaveTenantInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ tenant: await saveTenant(caller, input) }),
  }),
  saveTenantDefaults: t.field({
    type: TenantDefaultsPayload,
    access: 'admins',
    description: 'Changes the quotas of all tenants, present and future, that have none of their own. For admins.',
    args: { input: t.arg({ type: SaveTenantDefaultsInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ defaults: await saveTenantDefaults(caller, input) }),
  }),
  deleteTenant: t.field({
    type: TenantPayload,
    access: 'admins',
    description: "Ends a tenant's access and work at once, and then erases all that it owns. It is final. For admins.",
    args: { input: t.arg({ type: DeleteTenantInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ tenant: await deleteTenant(caller, input) }),
  }),
  issueToken: t.field({
    type: IssueTokenPayload,
    access: 'admins',
    description:
      "Gives an expiring token for a tenant's browser or model. It makes the tenant and the principal if they are new, so one call serves a sign-in. For admins.",
    args: { input: t.arg({ type: IssueTokenInput, required: true }) },
    resolve: (_, { input }, { caller }) => issueToken(caller, input),
  }),
}))
