import { execFileSync } from 'node:child_process'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { startPostgres } from '../support/postgres.ts'

export default async function setup(project) {
  execFileSync(process.execPath, ['scripts/build-released.mjs'], { stdio: 'inherit' })
  const postgres = await startPostgres()
  const scratch = await mkdtemp(join(tmpdir(), 'cronfire-release-'))
  project.provide('postgresUrl', postgres.url)
  project.provide('scratchDirectory', scratch)
  return async () => {
    await postgres.stop()
    await rm(scratch, { recursive: true, force: true })
  }
}
