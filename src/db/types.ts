import pg from 'pg'
import { parseJson } from '../json.ts'
import { completeKind, completePolicy, completeSteps } from '../spec/defaults.ts'

const MAX_INSTANTS_KEPT = 64
const instants = new Map<string, Date>()

/**
 * Our instants are always ISO in UTC, which the platform reads three times faster than pg does. The rows of a herd
 * repeat a few, and share their Dates, which nothing changes.
 */
function parseInstant(text: string): Date {
  const known = instants.get(text)
  if (known) return known
  if (instants.size === MAX_INSTANTS_KEPT) instants.clear()
  const instant = new Date(text)
  instants.set(text, instant)
  return instant
}

const ownParsers: Record<number, (text: string) => unknown> = {
  [pg.types.builtins.TIMESTAMPTZ]: parseInstant,
  [pg.types.builtins.JSON]: parseJson,
}

export const types = {
  getTypeParser: (type: number): ((text: string) => unknown) => ownParsers[type] ?? pg.types.getTypeParser(type),
}

type Row = pg.QueryResultRow

/** The JSON columns that hold a part of a definition. In every table and statement, these names mean just that. */
const completions = new Map<string, (row: Row) => void>([
  ['schedule', (row) => completeKind(row.schedule)],
  ['target', (row) => completeKind(row.target)],
  ['policy', (row) => completePolicy(row.policy, row.target?.kind)],
  ['steps', (row) => completeSteps(row.steps)],
])

/** A statement's rows, in which stored definitions have today's defaults. A text of several statements has no rows. */
export function rowsOf({ fields = [], rows }: pg.QueryResult): pg.QueryResult['rows'] {
  for (const { name, dataTypeID } of fields) {
    const complete = dataTypeID === pg.types.builtins.JSON && completions.get(name)
    if (complete) for (const row of rows) if (row[name]) complete(row)
  }
  return rows
}
