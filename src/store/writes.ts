import type { Transaction } from '../db/db.ts'
import { Prisma } from '../generated/client.ts'
import { stringifyJson } from '../json.ts'
import { Params, quoted } from './tables.ts'

type Row = Record<string, unknown>

const isSame = (a: unknown, b: unknown) =>
  a === b || (a instanceof Date && b instanceof Date && a.getTime() === b.getTime())

/** Goes through each row's own keys, which is many times faster than looking up names. Rows of one shape are the rule. */
function varyingKeys(rows: Row[], first: Row): Set<string> | null {
  const [keys, values] = [Object.keys(first), Object.values(first)]
  const varies = keys.map(() => false)
  for (const row of rows) {
    let index = 0
    for (const key in row) {
      if (key !== keys[index]) return null
      varies[index] ||= !isSame(row[key], values[index])
      index++
    }
    if (index !== keys.length) return null
  }
  return new Set(keys.filter((_, index) => varies[index]))
}

/** The rows as JSON: what all of them have in common, and then the rest of each. A herd's rows differ in little. */
function toJson(rows: Row[], columns: readonly string[]): [common: string, rest: string] {
  const [first = {}] = rows
  const keys = varyingKeys(rows, first)
  const varying = columns.filter((column) => keys?.has(column) ?? true)
  const times = new Map<number, string>()
  const spell = (time: Date) => times.get(time.getTime()) ?? times.set(time.getTime(), time.toISOString()).get(+time)
  const pick = (row: Row, names: readonly string[]) => {
    const picked: Row = {}
    for (const name of names) {
      const value = row[name]
      if (value != null) picked[name] = value instanceof Date ? spell(value) : value
    }
    return picked
  }
  const common = columns.filter((column) => !varying.includes(column))
  return [stringifyJson(pick(first, common)), stringifyJson(rows.map((row) => pick(row, varying)))]
}

/** Any number of set-based writes as one statement. */
export class Writes {
  readonly #params = new Params()
  readonly #parts: string[] = []

  #rows(table: string, rows: object[], columns: readonly string[]): string {
    const [common, rest] = toJson(rows as Row[], columns).map((json) => this.#params.add(json))
    return `json_populate_recordset(json_populate_record(NULL::"${table}", ${common}), ${rest})`
  }

  insert(table: Prisma.ModelName, rows: object[]): void {
    if (rows.length === 0) return
    const columns = Object.values(Prisma[`${table}ScalarFieldEnum`])
    this.#parts.push(`INSERT INTO "${table}" SELECT * FROM ${this.#rows(table, rows, columns)}`)
  }

  /** The first of `columns` is the key. */
  update(table: Prisma.ModelName, columns: readonly string[], rows: object[]): void {
    if (rows.length === 0) return
    const [key, ...changing] = columns
    this.#parts.push(`UPDATE "${table}" t SET (${quoted(changing)}) = (${quoted(changing, 'r')})
      FROM ${this.#rows(table, rows, columns)} r WHERE t."${key}" = r."${key}"`)
  }

  /** Adds a statement that names its values through `param`. */
  add(statement: (param: (value: unknown) => string) => string): void {
    this.#parts.push(statement((value) => this.#params.add(value)))
  }

  forIds(ids: string[], statement: (ids: string) => string): void {
    if (ids.length > 0) this.add((param) => statement(`${param(ids)}::text[]`))
  }

  /** Returns the transaction's id, which PostgreSQL keeps with each row that it wrote, as `xmin`. */
  async run(tx: Transaction): Promise<string | undefined> {
    if (this.#parts.length === 0) return undefined
    const parts = this.#parts.map((part, i) => `w${i} AS (${part})`).join(', ')
    const [row] = await tx.query<{ id: string }>(
      `WITH ${parts} SELECT pg_current_xact_id()::xid AS id`,
      this.#params.values,
    )
    return row?.id
  }
}
