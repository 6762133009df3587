import type { Context } from '../context.ts'
import { jobRows, LIVE } from '../find.ts'
import { CountJobsDocument, type CronJobStatus } from '../generated/graphql.ts'
import { jobTable } from '../output/jobs.ts'
import { count, dim } from '../output/text.ts'

interface Options {
  label?: string[]
  status?: CronJobStatus[]
  failing?: boolean
  overdue?: boolean
  limit?: number
  all?: boolean
}

const TABLE_ROWS = 100
const NOT_CANCELLED: CronJobStatus[] = [...LIVE, 'COMPLETED', 'FAILED', 'EXPIRED']

export async function list(context: Context, search: string | undefined, options: Options) {
  const { client, terminal } = context
  const { label: labels, failing, overdue, all } = options
  const status = options.status ?? (all ? undefined : NOT_CANCELLED)
  const filter = { search, labels, failing, overdue, status, includeTenants: true }
  const limit = options.limit ?? (all || terminal.wantsJson ? undefined : TABLE_ROWS)
  const jobs = await jobRows(context, filter, limit)

  const byName = jobs.toSorted((a, b) => (a.name.toLowerCase() < b.name.toLowerCase() ? -1 : 1))
  terminal.report(byName, () => (jobs.length > 0 ? jobTable(byName, terminal.width) : []))
  if (terminal.wantsJson) return
  if (jobs.length === 0) {
    const isFiltered = search || labels || failing || overdue || options.status
    terminal.note(isFiltered ? 'No job matches.' : 'No jobs yet. Make one with "cronfire add" or "cronfire import".')
  } else if (jobs.length === limit) {
    const { totalCount } = (await client.request(CountJobsDocument, { filter })).cronJobs
    if (totalCount > limit)
      terminal.note(dim(`The newest ${limit} of ${count(totalCount, 'job')}; --all lists them all.`))
  }
}
