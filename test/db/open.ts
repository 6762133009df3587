import { onTestFinished } from 'vitest'
import type { DatabaseOptions } from '../../src/db/backend.ts'
import { openDatabase } from '../../src/db/open-database.ts'

/** Opens a database for the length of the current test. */
export async function open(location: string, options?: DatabaseOptions) {
  const db = await openDatabase(location, options)
  onTestFinished(db.close)
  return db
}
