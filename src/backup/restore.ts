import { migrate, migrationsDirectory, readMigrations, tablesOf } from '../db/migrate.ts'
import { openBackend } from '../db/open-database.ts'
import { requireEmpty, writeSnapshot } from '../store/upkeep/backup.ts'
import { readBackup, type Summary, verifyBackup } from './format.ts'

export interface Restored extends Summary {
  /** Other programs' tables, whose rows version 0.1.0 put into its backups without their definitions. */
  leftOut: string[]
}

/**
 * Restores the backup at `path` into an empty database: a URL or a data directory. The rows go into the
 * schema that they came from, and later migrations then run on them as they would in an upgrade.
 */
export async function restoreBackup(
  path: string,
  location: string,
  directory = migrationsDirectory,
): Promise<Restored> {
  const summary = await verifyBackup(path)
  const known = readMigrations(directory)
  const strange = summary.migrations.find(
    ({ name, checksum }, index) => known[index]?.name !== name || known[index].checksum !== checksum,
  )
  if (strange) {
    throw new Error(
      `${path} needs migration ${strange.name}, which this version lacks. Restore it with a newer cronfire.`,
    )
  }
  const applied = known.slice(0, summary.migrations.length)
  const ours = tablesOf(applied)
  const { pool, close } = await openBackend(location)
  try {
    await requireEmpty(pool, known)
    await migrate(pool, directory, applied.length)
    await writeSnapshot(pool, applied, readBackup(path))
    await migrate(pool, directory)
    return { ...summary, leftOut: [...summary.rowsByTable.keys()].filter((table) => !ours.includes(table)) }
  } finally {
    await close()
  }
}
