import assert from 'node:assert/strict'
import { request } from 'undici'
import { fireIdFloor } from '../../src/domain/ids.ts'
import { runSql } from '../../test/support/postgres.ts'
import type openBareSql from '../processes/bare-sql.ts'
import { call, createAgent, createJobs, jobInput } from '../rig/api.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { restingJobs } from '../rig/jobs.ts'
import { format } from '../rig/numbers.ts'
import { size } from '../rig/options.ts'
import { type Filters, fires, jobs, type Known, orderedJobs } from '../rig/page-filters.ts'
import { startProcess } from '../rig/process.ts'
import { startReceiver } from '../rig/receiver.ts'
import { sample } from '../rig/sample.ts'
import type { Scope } from '../rig/scope.ts'
import { makeModelFires, seedFires } from '../rig/seed.ts'
import { extreme, type Trial, type Workload } from '../rig/workload.ts'

const JOBS = size(10_000, 200)
const FIRES_PER_JOB = size(1000, 60)

async function fill(scope: Scope) {
  const server = await startCronfire(scope)
  const models = await makeModelFires(scope, server)
  const { id: agentId } = await createAgent(server)
  const rareTargets = [{ message: { conversationId: 'team', text: 'Hello' } }, { agent: { agentId, message: 'Work' } }]
  const inputs = restingJobs(JOBS, (await startReceiver(scope)).origin()).map((job, index) => ({
    ...jobInput(job),
    ...(index % 20 < 2 && { target: rareTargets[index % 20] }),
    labels: [`team-${index % 50}`],
    enabled: index % 20 !== 2,
  }))
  const ids = await createJobs(server, inputs)
  const failing = ids.filter((_, index) => index % 50 === 3)
  await runSql(server.postgres.url, 'UPDATE "Lineage" SET failing = true WHERE "currentJobId" = ANY($1)', [failing])
  await seedFires(server, models, FIRES_PER_JOB)

  const hoursAgo = (hours: number) => new Date(new Date().setUTCMinutes(30 - 60 * hours, 0, 0))
  const [since, until] = [hoursAgo(FIRES_PER_JOB / 2 + 24), hoursAgo(FIRES_PER_JOB / 2)]
  const span = { since, until, fromId: fireIdFloor(since), toId: fireIdFloor(until) }
  const known: Known = { jobId: String(ids[5]), agentId, span }
  const bare = await startProcess<typeof openBareSql>(scope, 'processes/bare-sql.ts', { url: server.postgres.url })
  return { server, known, bare: bare.remote }
}

let filled: ReturnType<typeof fill> | undefined

type Connection = Omit<typeof fires, 'filters'> & { filters: Filters; orderBy?: string }
type Row = { id: string }

const pageTrials = ({ field, filterType, selection, sql, filters, orderBy }: Connection) =>
  Object.entries(filters).map(
    ([name, describe]): Trial => ({
      name: `${field}, ${name}`,
      system: 'cronfire',
      once: true,
      async measure(_, shared) {
        filled ??= fill(shared)
        const { server, known, bare } = await filled
        const [filter, condition] = describe(known)
        const order = orderBy ? `orderBy: ${orderBy}` : ''

        const page = (after?: string) =>
          call<{ nodes: Row[] }>(
            server,
            `query($filter: ${filterType}, $after: String) {
              ${field}(${order} filter: $filter, first: 50, after: $after) { nodes { ${selection} } pageInfo { hasNextPage endCursor } }
            }`,
            { filter, after },
          )
        const url = await bare.serve(sql(condition))
        const barePage = async () => (await (await request(url)).body.json()) as Row[]
        const ids = (rows: Row[]) => rows.map(({ id }) => id)
        assert.deepEqual(ids((await page()).nodes), ids(await barePage()))

        const { edges } = await call<{ edges: { cursor: string; node: Row }[] }>(
          server,
          `query($filter: ${filterType}) { ${field}(${order} filter: $filter, last: 51) { edges { cursor node { id } } } }`,
          { filter },
        )
        const lastPage = edges.length === 51 ? [() => page(edges[0]?.cursor)] : []
        for (const read of lastPage)
          assert.deepEqual(ids((await read()).nodes), ids(edges.slice(1).map(({ node }) => node)))
        let times: number[] = []
        await shared.time(`${field} ${name}`, async () => {
          times = await sample([barePage, page, ...lastPage])
        })
        const [bareMs = Number.NaN, first = Number.NaN, last] = times
        return {
          'bare ms': bareMs,
          'first page ms': first,
          '÷ bare': first / bareMs,
          ...(last && { 'last page ms': last, '÷ first': last / first }),
        }
      },
    }),
  )

const trials = [fires, jobs, ...orderedJobs].flatMap(pageTrials)

export default {
  title: `a page of 50, among ${format(JOBS)} jobs and ${format(JOBS * FIRES_PER_JOB)} fires`,
  trials,
  targets: [
    { name: 'first page ÷ bare SQL, at worst', value: (of) => extreme(of, trials, '÷ bare', Math.max), atMost: 3 },
    { name: 'last page ÷ first, at worst', value: (of) => extreme(of, trials, '÷ first', Math.max), atMost: 1.1 },
  ],
} satisfies Workload
