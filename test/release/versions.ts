// The two versions, as their users meet them: a command line, a server process, a client and a schema.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { buildSchema } from 'graphql'
import { afterAll, inject, vi } from 'vitest'
import { scratchDirectory } from '../support/database.ts'
import { createDatabase } from '../support/postgres.ts'

const ACTIONS = fileURLToPath(new URL('actions.mjs', import.meta.url))
const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('CRONFIRE_')))
const running = new Set()
afterAll(() => Promise.all([...running].map((stop) => stop('SIGKILL'))))

/** The settings that name a new, empty database of either kind. */
export async function emptyDatabase(kind) {
  return {
    CRONFIRE_DATA_DIR: scratchDirectory(),
    CRONFIRE_DATABASE_URL: kind === 'postgres' ? await createDatabase(inject('postgresUrl')) : '',
  }
}

export const adminTokenOf = (database) => readFileSync(`${database.CRONFIRE_DATA_DIR}/admin-token`, 'utf8').trim()

export function versionAt(root, node = process.execPath) {
  function start(args, env) {
    const bin = fileURLToPath(new URL('dist/cli/main.js', root))
    const child = spawn(node, [bin, ...args], { env: { ...inherited, ...env } })
    const output = { stdout: '', stderr: '' }
    for (const name of Object.keys(output)) child[name].setEncoding('utf8').on('data', (data) => (output[name] += data))
    const exited = once(child, 'close').finally(() => running.delete(stop))
    function stop(signal = 'SIGTERM') {
      child.kill(signal)
      return exited
    }
    running.add(stop)
    return { child, output, exited, stop }
  }

  /** Resolves to what the command printed, and rejects on an exit code other than `code`. */
  async function run(args, env, code = 0) {
    const { output, exited } = start(args, env)
    const [actual] = await exited
    if (actual === code) return output.stdout
    throw new Error(`cronfire ${args.join(' ')} exited with ${actual}:\n${output.stdout}${output.stderr}`)
  }

  async function serve(settings) {
    const { child, output, stop } = start(['serve', '--config', ACTIONS], {
      CRONFIRE_PORT: '0',
      CRONFIRE_WEBHOOK_ALLOW: '127.0.0.1',
      PACKAGE_UNDER_TEST: new URL('dist/index.js', root).href,
      ...settings,
    })
    const url = await vi.waitUntil(
      () => {
        if (child.exitCode !== null) throw new Error(`The server did not start: ${output.stderr}`)
        return /http:\/\/\S+/.exec(output.stdout)?.[0]
      },
      { timeout: 180_000 },
    )
    return { url, output, stop }
  }

  return { start, run, serve, schema: buildSchema(readFileSync(new URL('schema.graphql', root), 'utf8')) }
}

export const TODAY = new URL('../../', import.meta.url)
const RELEASED = new URL('.released/', TODAY)

export const today = versionAt(TODAY)
export const released = versionAt(RELEASED)

/** The released client and agent runtime, through which every call to either server goes. */
export const { createClient, startAgent } = await import(new URL('dist/client/index.js', RELEASED).href)
