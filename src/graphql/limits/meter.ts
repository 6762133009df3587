import type { ExecutionResult } from 'graphql'
import pg from 'pg'
import type { Db, Sql } from '../../db/db.ts'
import { rowsOf, types } from '../../db/types.ts'
import { scanJson } from './json.ts'
import { LimitError, MAX_READ_BYTES, MAX_RESPONSE_BYTES, MiB, size } from './limits.ts'
import type { Reservation } from './memory.ts'
import { lengthOf } from './result-length.ts'

const LONG_CELL = 512
/** Memory is taken in steps of this, as a result has many small cells. */
const STEP_BYTES = 16 * 1024

const tooLarge = (flaw: string) =>
  new LimitError('RESPONSE_TOO_LARGE', `${flaw} Ask for fewer items, or for fewer payloads and outputs.`)

/** The length of a result, which aliases can make far greater than what was read for it. */
export function weighResult(result: ExecutionResult): number {
  const length = lengthOf(result)
  if (length > MAX_RESPONSE_BYTES) throw tooLarge(`The response would be larger than ${size(MAX_RESPONSE_BYTES)}.`)
  return length
}

/** No estimate can know how large the stored payloads are, so this weighs them as one operation reads them. */
export class Meter {
  #read = 0
  #untaken = 0
  #refusal?: unknown

  constructor(
    private readonly reservation: Reservation,
    private readonly isMutation: boolean,
  ) {}

  /** Runs statements on `db`, with each cell weighed as it arrives. Past the limit the driver drops the remaining rows. */
  watch(db: Db): Sql {
    const getTypeParser = (type: number) => {
      const parse = types.getTypeParser(type)
      return (cell: string) => {
        this.#onRead(cell.length > LONG_CELL && type === pg.types.builtins.JSON ? scanJson(cell).weight : cell.length)
        return parse(cell)
      }
    }
    const query = async (text: string, values?: unknown[]) => {
      const client = await db.database.pool.connect()
      try {
        // Checked with the connection in hand, so that statements which queued before a refusal never run.
        if (this.#refusal) throw this.#refusal
        const rows = rowsOf(await client.query({ ...db.statement(text, values), types: { getTypeParser } }))
        client.release()
        return rows
      } catch (error) {
        client.release(!(error instanceof LimitError))
        throw error
      }
    }
    return { query }
  }

  /** Throws in place of a result that is too large, or that lacks what could not be read. */
  check(result: ExecutionResult): void {
    try {
      if (this.#refusal) throw this.#refusal
      // Once as text, and once as bytes on their way out.
      this.#take(2 * weighResult(result))
    } catch (error) {
      if (!this.isMutation || !(error instanceof LimitError)) throw error
      throw tooLarge('The mutation ran, but its response is too large to send.')
    }
  }

  #onRead(bytes: number): void {
    this.#read += bytes
    try {
      if (this.#read > MAX_READ_BYTES)
        throw tooLarge(`The request reads more than ${size(MAX_READ_BYTES)} of stored data.`)
      this.#take(bytes)
    } catch (error) {
      this.#refusal = error
      throw error
    }
  }

  #take(bytes: number): void {
    this.#untaken += bytes
    // A mutation cannot be asked to try again, so an answer of any usual size is sent however busy the node is.
    if (this.#untaken < (this.isMutation ? MiB : STEP_BYTES)) return
    this.reservation.take(this.#untaken)
    this.#untaken = 0
  }
}
