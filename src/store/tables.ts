import { Prisma } from '../generated/client.ts'

export const quoted = (columns: readonly string[], alias = ''): string =>
  columns.map((column) => `${alias && `${alias}.`}"${column}"`).join(', ')

export const jobColumns = Object.values(Prisma.CronJobScalarFieldEnum)
export const lineageColumns = Object.values(Prisma.LineageScalarFieldEnum)

/** Jobs as the domain knows them: each version `j` with the state of its lineage `l`. */
export const JOBS = `"CronJob" j JOIN "Lineage" l ON l."lineageId" = j."lineageId"`
export const JOB_COLUMNS = `j.*, ${quoted(
  lineageColumns.filter((column) => column !== 'lineageId' && column !== 'tenantId'),
  'l',
)}`

export const byId = <T extends { id: string }>(rows: T[]): Map<string, T> => new Map(rows.map((row) => [row.id, row]))

export const distinct = <T>(values: (T | null | undefined | false)[]): T[] => [
  ...new Set(values.filter((value): value is T => Boolean(value))),
]

/** Collects a statement's values, and gives each its placeholder. */
export class Params {
  readonly values: unknown[] = []

  add(value: unknown): string {
    return `$${this.values.push(value)}`
  }
}

/** Turns a search by ids into a DataLoader's batch function. */
export function inOrder<T extends { id: string }>(
  find: (ids: readonly string[]) => Promise<T[]>,
  keyOf = (row: T) => row.id,
) {
  return async (keys: readonly string[]): Promise<(T | null)[]> => {
    const rows = new Map((await find([...new Set(keys)])).map((row) => [keyOf(row), row]))
    return keys.map((key) => rows.get(key) ?? null)
  }
}
