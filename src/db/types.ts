import pg from 'pg'
import { parseJson } from '../json.ts'

const ownParsers: Record<number, (text: string) => unknown> = {
  // Our instants are always ISO in UTC, which the platform reads three times faster than pg does.
  [pg.types.builtins.TIMESTAMPTZ]: (text) => new Date(text),
  [pg.types.builtins.JSON]: parseJson,
}

export const types = {
  getTypeParser: (type: number): ((text: string) => unknown) => ownParsers[type] ?? pg.types.getTypeParser(type),
}
