import assert from 'node:assert/strict'
import { cronfire, schedulerOf } from '../rig/contenders.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { HERD, herdTrial, mainHerd } from '../rig/herd.ts'
import { format } from '../rig/numbers.ts'
import { onPostgres } from '../rig/seed.ts'
import { seededId, seedTenants } from '../rig/tenants.ts'
import { ratio, type Workload } from '../rig/workload.ts'

const trial = herdTrial(
  {
    ...cronfire,
    createMs: 0.5,
    async start(scope) {
      const server = await startCronfire(scope)
      const sql = onPostgres(server.postgres.url)
      await seedTenants(server, HERD)
      const scheduler = await schedulerOf(server, server.postgres)
      return {
        ...scheduler,
        async create(jobs) {
          await scheduler.create(jobs)
          await sql(`UPDATE "CronJob" SET "tenantId" = ${seededId('ten', "split_part(name, '-', 2)")}`)
          await sql('UPDATE "Lineage" SET "tenantId" = j."tenantId" FROM "CronJob" j WHERE j.id = "currentJobId"')
          await sql('VACUUM FULL "CronJob", "Lineage"')
        },
        async listed() {
          const [owners] = await sql(`SELECT count(DISTINCT "tenantId") FROM "Fire"`)
          assert.equal(Number(owners?.count), HERD, 'Not every tenant has a fire')
          return Number(await scheduler.listed?.())
        },
      }
    },
  },
  { jobs: HERD, variant: `${format(HERD)} tenants` },
)

export default {
  title: 'the herd, with a tenant for each job',
  trials: [trial, mainHerd.ours],
  targets: [{ name: 'stored/s ÷ the plain herd’s', value: ratio('stored/s', trial, mainHerd.ours), atLeast: 0.8 }],
} satisfies Workload
