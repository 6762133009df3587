import { cpSync, mkdtempSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { inject } from 'vitest'
import { createDatabase, databaseName, runSql } from './postgres.ts'
import { findPgBouncer, findPostgres } from './programs.ts'

export interface TestDatabase {
  dataDir: string
  /** Undefined for the embedded database, which lives in `dataDir`. */
  databaseUrl: string | undefined
  drop(): Promise<void>
}

/** False in `npm test`, which keeps to the embedded database on every machine. */
export const hasPostgres = !inject('quick') && Boolean(findPostgres())
export const hasPgBouncer = hasPostgres && Boolean(findPgBouncer())

/** An empty directory, removed at the end of the run. */
export const scratchDirectory = () => mkdtempSync(join(inject('scratchDirectory'), 'data-'))

const remove = (directory: string) => rm(directory, { recursive: true, force: true })

async function template(backend: 'embedded' | 'postgres') {
  const response = await fetch(`${inject('templatesUrl')}/${backend}`)
  if (!response.ok) throw new Error(`The ${backend} template could not be made: ${await response.text()}`)
  return response.text()
}

/** The run's PostgreSQL server. `createDatabase(await postgresUrl())` gives an empty, unmigrated database. */
export async function postgresUrl() {
  return new URL('/postgres', await template('postgres')).href
}

export async function freshEmbedded(): Promise<TestDatabase> {
  const dataDir = scratchDirectory()
  cpSync(await template('embedded'), dataDir, { recursive: true })
  return { dataDir, databaseUrl: undefined, drop: () => remove(dataDir) }
}

export async function freshPostgres(): Promise<TestDatabase & { databaseUrl: string }> {
  const server = await postgresUrl()
  const databaseUrl = await createDatabase(server, `TEMPLATE ${databaseName(await template('postgres'))}`)
  const dataDir = scratchDirectory()
  return {
    dataDir,
    databaseUrl,
    async drop() {
      await runSql(server, `DROP DATABASE IF EXISTS ${databaseName(databaseUrl)} WITH (FORCE)`)
      await remove(dataDir)
    },
  }
}

/** A migrated database of the current project's kind: PostgreSQL in "postgres", embedded in the others. */
export function freshDatabase(): Promise<TestDatabase> {
  return inject('backend') === 'postgres' ? freshPostgres() : freshEmbedded()
}
