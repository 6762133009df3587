// All that relies on what `pg` does not document. test/db/outage.test.ts and the tests behind PgBouncer guard it.
import pg from 'pg'
import { promptly } from './promptly.ts'

declare module 'pg' {
  interface QueryConfig<I> {
    query_timeout?: number
  }
}

// The driver gives these errors no code.
const SILENCE = 'Query read timeout'
const NO_TLS = 'The server does not support SSL connections'
const LOSSES = [
  SILENCE,
  'Connection terminated',
  'Connection terminated unexpectedly',
  'Connection terminated due to connection timeout',
  'timeout exceeded when trying to connect',
  'timeout expired',
  'Client has encountered a connection error and is not queryable',
  'Client was closed and is not queryable',
  'There was an error establishing an SSL connection',
]
const SOCKET_CODE = /^(ECONN\w+|E(HOST|NET)(UNREACH|DOWN)|ETIMEDOUT|EPIPE|ENOTFOUND|EAI_AGAIN|EADDRNOTAVAIL)$/

/** Whether a statement had no answer within its `query_timeout`. */
export const isSilence = (error: unknown): boolean => error instanceof Error && error.message === SILENCE

const isLoss = ({ code = '', syscall, message }: NodeJS.ErrnoException) =>
  SOCKET_CODE.test(code) || syscall === 'connect' || LOSSES.includes(message)

export const isConnectionFailure = (error: Error): boolean => isLoss(error) || error.message === NO_TLS

/** Whether a server that was reached turned a connection away for its use of TLS, or for the lack of it. */
export const mayBeAboutTls = (error: Error): boolean =>
  error instanceof pg.DatabaseError ? error.code === '28000' : !isLoss(error)

/** A pooler greets its clients with a process id of its own invention. */
export const isPooled = (client: pg.Client, backendPid: number): boolean =>
  backendPid !== Reflect.get(client, 'processID')

/** Ends a connection even if its other end is gone. */
export function hangUp(client: pg.Client): Promise<void> {
  return promptly(client.end()).catch(() => void client.connection.stream.destroy())
}

/** The rows of the last statement of a text that has several. */
export const lastRows = <Row>(results: pg.QueryResult): Row[] => [results].flat().at(-1)?.rows ?? []

type Callback = (error: Error | null, result?: unknown) => void
type Statement = pg.QueryConfig | string

/**
 * Behind a pooler only a transaction keeps settings. So this makes `client` run `setLocal` after every BEGIN, and
 * gives a lone statement a transaction. That goes out whole at once, as the client must be in pipeline mode: it takes
 * no further round trip, and a node that freezes leaves no transaction open.
 */
export function setInEveryTransaction(client: pg.Client, setLocal: string): void {
  const send = client.query.bind(client)
  const begin = (mode: string) => `BEGIN ${mode.trim() || 'ISOLATION LEVEL READ COMMITTED'}; ${setLocal}`

  async function run(statement: pg.QueryConfig) {
    if (client.getTransactionStatus() !== 'I') return send(statement)
    const text = statement.text.replace(/^BEGIN\b([^;]*)/, (_, mode) => begin(mode))
    if (text !== statement.text) return send({ ...statement, text })
    const { query_timeout } = statement
    const steps = [send(begin('')), send(statement), send({ text: 'COMMIT', query_timeout })]
    await Promise.allSettled(steps)
    // The statement's own error first: it says more than the others' lost connection.
    const result = await steps[1]
    await Promise.all(steps)
    return result
  }

  Reflect.set(client, 'query', (given: Statement, values?: unknown[], callback?: Callback) => {
    const result = run({ ...(typeof given === 'string' ? { text: given } : given), ...(values && { values }) })
    // The pool passes a callback.
    return callback ? void result.then((value) => callback(null, value), callback) : result
  })
}
