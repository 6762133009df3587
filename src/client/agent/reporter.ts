import { setImmediate } from 'node:timers/promises'
import { stringifyJson } from '../../json.ts'
import type { Client } from '../client.ts'
import { accepted, CronfireError, isTransient, messageOf } from '../errors.ts'
import type { UserErrorFragment } from '../generated/graphql.ts'
import { throughOutage } from './retry.ts'
import { storableResult } from './storable.ts'
import type { HandlerResult } from './types.ts'

const MAX_RESULTS_PER_CALL = 500
/** In characters. Of three bytes each, they still pass a proxy that takes the usual megabyte. */
const MAX_LENGTH_PER_CALL = 256 * 1024

/** Without the fires, which the client's own method would read back. */
const RECORD_RESULTS = `mutation recordRunResults($results: [RecordRunResultInput!]!) {
  recordRunResults(input: { results: $results }) { results { userErrors { code } } userErrors { code message field } }
}`
interface Recorded {
  recordRunResults: { results: { userErrors: { code: string }[] }[]; userErrors: UserErrorFragment[] }
}

interface Waiting {
  input: HandlerResult & { claimToken: string }
  resolve(stored?: Promise<void>): void
}

/** The fire had ended already, and the server keeps this report as its late result. */
const isLate = ({ code }: { code: string }) => code === 'CLAIM_LOST'

/** Resolves once the server has the result. No result releases the fire. */
export type Report = (claimToken: string, result: HandlerResult | undefined) => Promise<void>

/** Reports through outages, until `giveUp` aborts. The results of one turn of the event loop share a request. */
export function createReporter(client: Client, giveUp: AbortSignal, warn: (error: Error) => void): Report {
  let waiting: Waiting[] = []
  const patiently = <T>(call: () => Promise<T>) => throughOutage(call, giveUp, warn)
  const alone: Report = (claimToken, result) => patiently(() => reportOne(client, claimToken, result))

  /** What is refused in company goes again alone, which names the cause or gets round it. */
  async function send(batch: Waiting[]) {
    const results = batch.map(({ input }) => input)
    const record = async () => accepted((await client.request<Recorded>(RECORD_RESULTS, { results })).recordRunResults)
    const answer = batch.length > 1 ? await patiently(record).catch(() => undefined) : undefined
    for (const [index, { input, resolve }] of batch.entries()) {
      const { claimToken, ...result } = input
      resolve(answer?.results[index]?.userErrors.every(isLate) ? undefined : alone(claimToken, result))
    }
  }

  async function sendSoon() {
    await setImmediate()
    for (const batch of inBatches(waiting)) void send(batch)
    waiting = []
  }

  return (claimToken, result) => {
    if (!result) return alone(claimToken, result)
    if (waiting.length === 0) void sendSoon()
    return new Promise((resolve) => waiting.push({ input: { claimToken, ...result }, resolve }))
  }
}

function* inBatches(all: Waiting[]): Generator<Waiting[]> {
  let batch: Waiting[] = []
  let length = 0
  for (const one of all) {
    const more = stringifyJson(one.input).length
    if (batch.length === MAX_RESULTS_PER_CALL || (batch.length > 0 && length + more > MAX_LENGTH_PER_CALL)) {
      yield batch
      batch = []
      length = 0
    }
    batch.push(one)
    length += more
  }
  yield batch
}

async function reportOne(client: Client, claimToken: string, result: HandlerResult | undefined): Promise<void> {
  try {
    await (result ? client.recordRunResult({ claimToken, ...result }) : client.releaseFire({ claimToken }))
  } catch (error) {
    if (error instanceof CronfireError && isLate(error)) return
    if (isTransient(error) || result?.output === undefined) throw error
    // A proxy may take less than the server does. The status and summary matter more than the output.
    const summary = `${result.summary ?? ''} (The output was refused: ${messageOf(error)})`.trim()
    await reportOne(client, claimToken, storableResult({ ...result, summary, output: undefined }))
  }
}
