import { expect, onTestFinished } from 'vitest'
import { createClient } from '../../src/client/index.ts'
import { freshEmbedded, freshPostgres, hasPostgres } from '../support/database.ts'
import { startServer } from '../support/server.ts'
import { cli, type Options, start } from './terminal.ts'

/** A client cannot tell the two apart, and a server's database is much quicker to open. */
export async function quickDatabase() {
  const database = await (hasPostgres ? freshPostgres() : freshEmbedded())
  onTestFinished(() => database.drop())
  return database
}

/** A server in this process, and the command line pointed at it. */
export async function startOperator(serverOptions = {}) {
  const server = await startServer(serverOptions)
  const pointed = (options: Options = {}) => ({
    ...options,
    env: { CRONFIRE_URL: server.url, CRONFIRE_TOKEN: server.token, ...options.env },
  })
  /** Words are split at blanks; further arguments are passed as they are. */
  const argv = (words: string, rest: (string | Options)[]) => [
    ...words.split(' '),
    ...rest.filter((item) => typeof item === 'string'),
  ]
  const optionsIn = (rest: (string | Options)[]) => pointed(rest.find((item) => typeof item === 'object'))

  const attempt = (words: string, ...rest: (string | Options)[]) => cli(argv(words, rest), optionsIn(rest))

  async function cronfire(words: string, ...rest: (string | Options)[]) {
    const result = await attempt(words, ...rest)
    expect(result.code, result.err + result.out).toBe(0)
    return result
  }

  return {
    server,
    /** A command that may fail. */
    attempt,
    /** A command that must succeed. */
    cronfire,
    json: async (words: string, ...rest: (string | Options)[]) => (await cronfire(words, ...rest, '--json')).json,
    /** A command that goes on while the test does. */
    background(words: string, ...rest: string[]) {
      const ended = new AbortController()
      onTestFinished(() => ended.abort())
      return start(argv(words, rest), pointed({ signal: ended.signal }))
    },
    /** Claims the next fire of an agent, as a runner would. */
    async claim(token: string, { commands = false } = {}) {
      const client = createClient({ url: server.url, token })
      const { claims } = await client.claimFires({ workerName: 'w', startFingerprint: 'f', waitSeconds: 20, commands })
      const [{ claimToken, command }] = claims
      return { command, report: (result) => client.recordRunResult({ claimToken, ...result }) }
    },
  }
}

export const MESSAGE = '--message hello --conversation room'
