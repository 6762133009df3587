import assert from 'node:assert/strict'
import { call, createJobs, type Endpoint, jobInput } from '../rig/api.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { restingJobs } from '../rig/jobs.ts'
import { format } from '../rig/numbers.ts'
import { size } from '../rig/options.ts'
import { startReceiver } from '../rig/receiver.ts'
import { sample } from '../rig/sample.ts'
import type { Scope } from '../rig/scope.ts'
import { addTenant, editorOf, seedTenantJobs, seedTenants } from '../rig/tenants.ts'
import { extreme, type Trial, type Workload } from '../rig/workload.ts'

const TENANTS = size(100_000, 20)
const JOBS_EACH = 10
const OWN_JOBS = 60

type Page = { totalCount: number; nodes: { name: string }[] }

const firstPage = (endpoint: Endpoint, filter: object) =>
  call<Page>(
    endpoint,
    `query($filter: CronJobFilter) {
      cronJobs(filter: $filter, first: 50) { totalCount nodes { name status nextFireAt lastFire { status } } }
    }`,
    { filter },
  )

/** The same tenant on two servers. On the crowded one its jobs are the oldest, so a walk from the newest would show. */
async function fill(scope: Scope) {
  const origin = (await startReceiver(scope)).origin()
  const jobs = (count: number) => restingJobs(count, origin).map((job) => ({ ...jobInput(job), labels: ['team'] }))
  async function start() {
    const server = await startCronfire(scope)
    const editor = await addTenant(server, 'measured')
    await createJobs(editor, jobs(OWN_JOBS))
    return { server, editor }
  }
  const [lone, { server, editor }] = await Promise.all([start(), start()])
  await createJobs(await seedTenants(server, TENANTS), jobs(JOBS_EACH))
  await seedTenantJobs(server, TENANTS)
  assert.equal((await firstPage(editorOf(server, TENANTS - 1), {})).totalCount, JOBS_EACH)
  assert.equal((await firstPage(server, {})).totalCount, (TENANTS + 1) * JOBS_EACH + OWN_JOBS)
  return [lone.editor, editor]
}

let filled: ReturnType<typeof fill> | undefined

/** Each with the number of the tenant's jobs that it finds. All but the last match every other tenant's jobs too. */
const filters: Record<string, [filter: object, found: number]> = {
  'no filter': [{}, OWN_JOBS],
  'by status': [{ status: ['ACTIVE'] }, OWN_JOBS],
  'by label': [{ labels: ['team'] }, OWN_JOBS],
  'by name': [{ name: 'job-1' }, 1],
  'by search': [{ search: 'job' }, OWN_JOBS],
  failing: [{ failing: true }, 0],
}

const trials = Object.entries(filters).map(
  ([name, [filter, found]]): Trial => ({
    name: `a tenant's jobs, ${name}`,
    system: 'cronfire',
    once: true,
    async measure(_, shared) {
      filled ??= fill(shared)
      const reads = (await filled).map((editor) => () => firstPage(editor, filter))
      for (const read of reads) {
        const { totalCount, nodes } = await read()
        assert.deepEqual([totalCount, nodes.length], [found, Math.min(found, 50)])
      }
      const [lone = Number.NaN, crowded = Number.NaN] = await sample(reads)
      return { 'alone ms': lone, 'among all ms': crowded, '÷ alone': crowded / lone }
    },
  }),
)

export default {
  title: `a tenant's first page, among ${format(TENANTS)} tenants and ${format(TENANTS * JOBS_EACH)} jobs`,
  trials,
  targets: [
    { name: '÷ a lone tenant’s, at worst', value: (of) => extreme(of, trials, '÷ alone', Math.max), atMost: 2 },
  ],
} satisfies Workload
