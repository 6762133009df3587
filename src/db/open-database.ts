import { PrismaPg } from '@prisma/adapter-pg'
import { PrismaClient } from '../generated/client.ts'
import type { Backend } from './backend.ts'
import { migrate } from './migrate.ts'
import { openServer } from './server.ts'

export interface DatabaseOptions {
  /** The embedded database has stopped for good. The default throws, which ends the process. */
  onFatal?: (error: Error) => void
  /** Recoverable background errors: a lost connection, failed maintenance. */
  onError?: (error: unknown) => void
  maintenanceIntervalMs?: number
}

export interface Database extends Backend {
  prisma: PrismaClient
}

function rethrow(error: Error): never {
  throw error
}

/** Opens `location` as it is, without migrating it. */
export async function openBackend(location: string, options: DatabaseOptions = {}): Promise<Backend> {
  const { onFatal = rethrow, onError = console.error, maintenanceIntervalMs = 5000 } = options
  if (/^postgres(ql)?:|:\/\//i.test(location)) return openServer(location, onError)
  // Loaded on demand: the directory lock is a native module, which not every platform has.
  const { openEmbedded } = await import('./embedded/open-embedded.ts')
  return openEmbedded(location, { onFatal, onError, maintenanceIntervalMs })
}

/** Opens and migrates `location`: a `postgres://` or `postgresql://` URL, or else a data directory. */
export async function openDatabase(location: string, options: DatabaseOptions = {}): Promise<Database> {
  const backend = await openBackend(location, options)
  await migrate(backend.pool).catch(async (error: unknown) => {
    await backend.close()
    throw error
  })
  // Transactions queue for the embedded pool's one connection, and the default maxWait is 2 s.
  const prisma = new PrismaClient({ adapter: new PrismaPg(backend.pool), transactionOptions: { maxWait: 30_000 } })
  let closed: Promise<void> | undefined
  return { ...backend, prisma, close: () => (closed ??= prisma.$disconnect().finally(backend.close)) }
}
