import type { PrismaClient } from '../generated/client.ts'
import type { Backend, DatabaseOptions } from './backend.ts'
import { migrate } from './migrate.ts'
import { createPrisma } from './prisma.ts'
import { refuseMisplaced } from './schema.ts'
import { openServer } from './server/open-server.ts'

export interface Database extends Backend {
  prisma: PrismaClient
}

function rethrow(error: Error): never {
  throw error
}

/** Opens `location` as it is, without migrating it. */
export async function openBackend(location: string, given: DatabaseOptions = {}): Promise<Backend> {
  const { onFatal = rethrow, onError = console.error, maintenanceIntervalMs = 5000, onlyReads = false } = given
  const options = { onFatal, onError, maintenanceIntervalMs, onlyReads }
  if (/^postgres(ql)?:|:\/\//i.test(location)) return openServer(location, options)
  // Loaded on demand: the directory lock is a native module, which not every platform has.
  const { openEmbedded } = await import('./embedded/open-embedded.ts')
  return openEmbedded(location, options)
}

/** Opens and migrates `location`: a `postgres://` or `postgresql://` URL, or else a data directory. */
export async function openDatabase(location: string, options: DatabaseOptions = {}): Promise<Database> {
  const backend = await openBackend(location, options)
  try {
    await refuseMisplaced(backend)
    await migrate(backend.pool)
  } catch (error) {
    await backend.close()
    throw error
  }
  const prisma = createPrisma(backend)
  let closed: Promise<void> | undefined
  return { ...backend, prisma, close: () => (closed ??= prisma.$disconnect().finally(backend.close)) }
}
