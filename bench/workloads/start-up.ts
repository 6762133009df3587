import assert from 'node:assert/strict'
import { call, createJobs, jobInput } from '../rig/api.ts'
import { serve } from '../rig/cronfire.ts'
import { restingJobs } from '../rig/jobs.ts'
import { format } from '../rig/numbers.ts'
import { size } from '../rig/options.ts'
import { startReceiver } from '../rig/receiver.ts'
import { scaling } from '../rig/scaling.ts'
import type { Scope } from '../rig/scope.ts'
import { freshPostgres, type Store } from '../rig/stores.ts'
import type { Trial } from '../rig/workload.ts'

/** Starts on an empty database, creates the jobs, and starts again. */
async function startTwice(scope: Scope, name: string, jobs: object[], postgres?: Store) {
  const directory = await scope.directory()
  async function start(phase: string) {
    const starting = serve(scope, directory, postgres)
    const ms = await scope.time(phase, async () => call(await starting, '{ cronJobs { nodes { id } } }'))
    return { ms, server: await starting }
  }

  const first = await start(`${name} first start`)
  await createJobs(first.server, jobs)
  await first.server.stop()
  const again = await start(`${name} restart`)
  assert.deepEqual(await call(again.server, '{ cronJobs { totalCount } }'), { totalCount: jobs.length })
  await again.server.stop()
  return { [`${name} first start ms`]: first.ms, [`${name} restart ms`]: again.ms }
}

const trial = (count: number): Trial => ({
  name: `cronfire, start with ${format(count)} jobs`,
  system: 'cronfire',
  async measure(scope) {
    const jobs = restingJobs(count, (await startReceiver(scope)).origin()).map(jobInput)
    return {
      ...(await startTwice(scope, 'PostgreSQL', jobs, await freshPostgres(scope))),
      ...(await startTwice(scope, 'embedded', jobs)),
    }
  },
})

export default scaling('from starting the process to its first page of jobs', size(1000, 2), trial, [
  'PostgreSQL restart ms',
  'embedded restart ms',
])
