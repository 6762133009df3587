// These commands name their tenant themselves, so they are sent from outside any.
import type { Context } from '../context.ts'
import { durationSeconds } from '../duration.ts'
import { CliError } from '../errors.ts'
import {
  type Role,
  type SaveTenantDefaultsInput,
  type TargetKind,
  TenantDetailDocument,
  TenantRowsDocument,
} from '../generated/graphql.ts'
import { readInstant } from '../instant.ts'
import { fields } from '../output/table.ts'
import { periodOf, quotaFields, tenantDetails, tenantTable } from '../output/tenants.ts'
import { bold, count, dim, shellWord } from '../output/text.ts'
import { localTime, localZone } from '../output/time.ts'
import { collect } from '../paging.ts'

interface Period {
  since?: string
  until?: string
}

interface QuotaFlags {
  maxLiveJobs?: number
  maxFiresPerHour?: number
  maxRunning?: number
  minInterval?: number
  allow?: TargetKind[]
  unset?: (keyof SaveTenantDefaultsInput)[]
}

const TABLE_ROWS = 100
const DAY_MS = 86_400_000

/** The end is fixed here, so that every page of a list counts the same period. */
function readPeriod({ since, until = 'now' }: Period) {
  // A time without a date is the latest such time, as usage lies in the past.
  const instant = (text: string) => readInstant(text, localZone(), Date.now() - (/^\s*\d\d?:/.test(text) ? DAY_MS : 0))
  const end = instant(until)
  if (since === undefined) return { until: end }
  const seconds = durationSeconds(since)
  return { since: seconds === undefined ? instant(since) : new Date(Date.parse(end) - seconds * 1000), until: end }
}

function readQuotas({ minInterval, allow, unset = [], ...counts }: QuotaFlags): SaveTenantDefaultsInput {
  const given = { ...counts, minIntervalSeconds: minInterval, allowedTargets: allow }
  if (unset.some((quota) => given[quota] !== undefined)) throw new CliError('A quota cannot be both given and unset.')
  return { ...given, ...Object.fromEntries(unset.map((quota) => [quota, null])) }
}

async function findTenant({ serviceClient }: Context, key: string | undefined, period = {}) {
  const { tenant } = await serviceClient.request(TenantDetailDocument, { key, ...period })
  if (tenant) return tenant
  const message = key === undefined ? 'Name a tenant.' : `No tenant has the key "${key}". Letter case counts.`
  throw new CliError(message, '"cronfire tenant list" shows them.')
}

type ListOptions = Period & { limit?: number; all?: boolean }

export async function list({ serviceClient, terminal }: Context, search: string | undefined, options: ListOptions) {
  const limit = options.limit ?? (options.all || terminal.wantsJson ? undefined : TABLE_ROWS)
  const variables = { search, ...readPeriod(options) }
  const tenants = await collect(
    terminal,
    async (range) => (await serviceClient.request(TenantRowsDocument, { ...variables, ...range })).page,
    limit,
  )
  terminal.report(tenants, () => (tenants.length > 0 ? tenantTable(tenants, terminal.width) : []))
  if (terminal.wantsJson) return
  const usage = tenants[0]?.usage
  if (usage) terminal.note(dim(`Usage from ${periodOf(usage)}.`))
  else terminal.note(search ? 'No tenant matches.' : 'No tenants yet. Make one with "cronfire tenant save KEY".')
  if (tenants.length === limit) terminal.note(dim(`These are the newest ${limit}; --all lists them all.`))
}

export async function show(context: Context, key: string | undefined, period: Period) {
  const tenant = await findTenant(context, key ?? context.tenant, readPeriod(period))
  context.terminal.report(tenant, () => tenantDetails(tenant))
}

export async function save({ serviceClient, terminal }: Context, key: string, flags: QuotaFlags) {
  const quotas = readQuotas(flags)
  const known = await serviceClient.tenant({ key })
  const { tenant } = await serviceClient.saveTenant({ key, ...quotas })
  if (!tenant) throw new Error('The server returned no tenant.')
  terminal.report(tenant, () => [[known ? 'Saved ' : 'Created ', bold(tenant.key)], ...fields(quotaFields(tenant))])
}

export async function defaults({ serviceClient, terminal }: Context, flags: QuotaFlags) {
  const quotas =
    Object.keys(flags).length > 0
      ? (await serviceClient.saveTenantDefaults(readQuotas(flags))).defaults
      : await serviceClient.tenantDefaults()
  terminal.report(quotas, () => (quotas ? fields(quotaFields(quotas)) : []))
}

type TokenOptions = { role: Role; name?: string; expiresIn?: number }

/** The token alone goes to stdout, so that `$(…)` catches it. */
export async function token({ serviceClient, terminal }: Context, tenant: string, options: TokenOptions) {
  const { role, name, expiresIn: expiresInSeconds } = options
  const { principal, token, expiresAt } = await serviceClient.issueToken({ tenant, role, name, expiresInSeconds })
  terminal.note(`A token of ${principal?.name} (${role}) in ${tenant}, until ${expiresAt && localTime(expiresAt)}:`)
  terminal.report({ principal, token, expiresAt }, () => [token ?? ''])
}

export async function erase(context: Context, reference: string, { confirm }: { confirm?: string }) {
  const { serviceClient, terminal } = context
  const { key, liveJobs } = await findTenant(context, reference)
  if (confirm === undefined) {
    terminal.note(
      `This erases ${key} for good, with its ${count(liveJobs ?? 0, 'live job')}, its history and its tokens.`,
    )
    if (!terminal.canAsk) throw new CliError(`Nothing was changed. To go ahead, add --confirm ${shellWord(key)}.`)
  }
  const typed = confirm ?? (await terminal.ask('Type its key to go ahead:'))
  if (typed.trim() !== key) throw new CliError(`Nothing was changed, as "${typed}" is not the key "${key}".`)
  const { tenant } = await serviceClient.deleteTenant({ key })
  terminal.report(tenant, () => [['Deleted ', bold(key), '. Its data is now being erased.']])
}
