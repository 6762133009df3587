// All that relies on what Prisma does not document. Its version is pinned, and test/db/outage.test.ts guards this.
import { PrismaPg } from '@prisma/adapter-pg'
import type pg from 'pg'
import { PrismaClient } from '../generated/client.ts'
import type { Backend } from './backend.ts'

export function createPrisma({ pool, schema, patienceMs }: Backend): PrismaClient {
  // The adapter has no timeout of its own, and hands each statement to the pool as one object.
  const query = (statement: pg.QueryConfig) => pool.query({ ...statement, query_timeout: patienceMs })
  const impatient = new Proxy(pool, { get: (target, key) => (key === 'query' ? query : Reflect.get(target, key)) })
  // Prisma names the schema in every statement, whatever the search path.
  return new PrismaClient({ adapter: new PrismaPg(impatient, { schema: schema.replaceAll('"', '""') }) })
}

type Wrapped = { code?: unknown; meta?: { driverAdapterError?: { cause?: { originalCode?: string } } } }

const causeOf = (error: Error) => (error as Wrapped).meta?.driverAdapterError?.cause

/** The SQLSTATE of an error that Prisma has wrapped. */
export const wrappedState = (error: Error): string | undefined => causeOf(error)?.originalCode

/** Prisma's codes from P1000 are those of connections. */
export const isPrismaConnectionFailure = (error: Error): boolean => /^P10\d\d$/.test(String((error as Wrapped).code))
