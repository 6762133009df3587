import type { Context } from './context.ts'
import { CliError } from './errors.ts'
import {
  type CronJobFilter,
  type CronJobFragment,
  type CronJobStatus,
  FindJobDocument,
  FireDetailDocument,
  type FireDetailFragment,
  type FireFilter,
  FireRowsDocument,
  JobByKeyDocument,
  JobDefinitionsDocument,
  JobRowsDocument,
  TenantOfJobDocument,
} from './generated/graphql.ts'
import { maskUrls } from './output/mask.ts'
import { dim, shellWord } from './output/text.ts'
import { collect } from './paging.ts'

export const LIVE: CronJobStatus[] = ['ACTIVE', 'FIRING', 'PAUSED']

/** A name such as `job_cleanup` is no id. */
export const isId = (prefix: string, text: string) => new RegExp(`^${prefix}_[0-9A-Z]{26,}$`).test(text)

export const isLive = (job: { status: CronJobStatus }) => LIVE.includes(job.status)
export const isFireId = (text: string) => isId('fire', text.trim())

/** By id, key or name, in that order. A live job comes before an ended one, and an old id leads to its replacement. */
export async function findJob(context: Context, reference: string, signal?: AbortSignal): Promise<CronJobFragment> {
  const text = reference.trim()
  if (!text) throw new CliError('The name of the job is empty.')
  const found = await context.client.request(
    FindJobDocument,
    { id: text, isId: isId('job', text), text, live: LIVE },
    { signal },
  )
  if (found.byId) {
    const { current } = found.byId
    if (current.id !== text) context.terminal.note(dim(`${text} was replaced by ${current.id}.`))
    return current
  }
  const namesakes = found.liveByName.nodes
  if (found.byKey && isLive(found.byKey)) {
    const shadowed = namesakes.find(({ id }) => id !== found.byKey?.id)
    if (shadowed) context.terminal.note(dim(`Taking "${text}" as a key. It is also the name of ${shadowed.id}.`))
    return found.byKey
  }
  if (namesakes.length > 1) {
    throw new CliError(
      `Several jobs are named "${text}". Give the id of one:`,
      ...namesakes.map((job) => `${job.id}  ${job.status}  ${job.schedule.description}`),
    )
  }
  const job = namesakes[0] ?? found.byKey ?? found.newestByName.nodes[0]
  if (job) return job

  const similar = await jobRows(context, { search: text }, 5)
  const advice = similar.length > 0 ? `Did you mean ${similar.map(({ name }) => `"${name}"`).join(', ')}?` : undefined
  throw new CliError(`No job has the name, key or id "${text}".`, advice ?? '"cronfire list" shows the jobs.')
}

/** For a command line that is suggested: the job's name if that leads to it, else its id. */
export async function referenceTo({ client }: Context, { id, name }: { id: string; name: string }): Promise<string> {
  const { byKey, liveByName } = await client.request(FindJobDocument, { id, isId: false, text: name, live: LIVE })
  const matches = [...(byKey ? [byKey] : []), ...liveByName.nodes]
  const isPrintable = !name.startsWith('-') && maskUrls(name) === name
  return matches.length > 0 && matches.every((job) => job.id === id) && isPrintable ? name : id
}

export async function findFire({ client }: Context, id: string): Promise<FireDetailFragment> {
  const { fire } = await client.request(FireDetailDocument, { id: id.trim() })
  if (!fire) throw new CliError(`No fire has the id "${id}".`, '"cronfire runs --ids" shows the fires.')
  return fire
}

/** The job that a file means by a key. For a job without a key, the id of its lineage stands in. */
export async function findByKey({ client }: Context, key: string) {
  const { byKey, byId, home } = await client.request(JobByKeyDocument, { key, id: key, isId: isId('job', key) })
  // The service's people find any tenant's job by its id.
  if (!byKey && byId?.tenant && !home) {
    const advice = `To change it, add --tenant ${shellWord(byId.tenant.key)}. To make a copy, give it another key.`
    throw new CliError(`The key ${key} is the id of a tenant's job.`, advice)
  }
  return byKey ?? byId?.current
}

export async function tenantOfJob({ client }: Context, id: string) {
  return (await client.request(TenantOfJobDocument, { id })).cronJob?.tenant ?? undefined
}

/** A job of the service says nothing of tenants, not even in JSON. */
export const withOwner = <Job extends { tenant?: { key: string } | null }>({ tenant, ...job }: Job) => ({
  ...job,
  tenant: tenant ?? undefined,
})

/** The caller's own jobs, unless the filter asks for the tenants' too. */
export async function jobRows({ client, terminal }: Context, given: CronJobFilter, limit?: number) {
  const filter = { includeTenants: false, ...given }
  const rows = await collect(
    terminal,
    async (range) => (await client.request(JobRowsDocument, { filter, ...range })).page,
    limit,
  )
  return rows.map(withOwner)
}

/** For files and crontabs, which must not export, change or prune a tenant's jobs as if they were the service's. */
export function jobDefinitions({ client, terminal }: Context, filter: CronJobFilter) {
  const own = { ...filter, includeTenants: false }
  return collect(
    terminal,
    async (range) => (await client.request(JobDefinitionsDocument, { filter: own, ...range })).page,
  )
}

export function fireRows({ client, terminal }: Context, filter: FireFilter, limit: number) {
  return collect(terminal, async (range) => (await client.request(FireRowsDocument, { filter, ...range })).page, limit)
}
