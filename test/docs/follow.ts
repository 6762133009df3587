import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, vi } from 'vitest'
import { apiOf } from '../support/api.ts'
import { freePort } from '../support/daemon.ts'
import { startCleanServer } from '../support/jobs.ts'
import { BIN } from '../support/process.ts'
import { startReceiver } from '../support/receiver.ts'
import { ROOT } from './pages.ts'

const DOCUMENTED_SERVER = 'http://127.0.0.1:4000'

/** Without those of bash's own that are read-only, which the next script could not set. */
const SAVE_VARIABLES = `export -p | grep -v '^declare -[a-z]*r' > .variables`

const startsServer = ({ language, code }) => language === 'sh' && /^[^#]*cronfire serve/m.test(code)

/**
 * Does with a page's code blocks what its reader would, in an empty directory beside a server:
 *
 * - A block whose first line is a comment with a file's name is saved as that file.
 * - `sh` runs in bash, where each command must succeed. One with `cronfire serve` becomes the server.
 * - `graphql` is sent as the admin, and must not be refused.
 * - Each line of `text` must be in what the block before it printed. `…` stands for anything.
 *
 * Every address but the server's is replaced by that of a local receiver.
 */
export async function follow(blocks) {
  const terminal = openTerminal()
  const receiver = await startReceiver()
  const url = blocks.some(startsServer) ? `http://127.0.0.1:${await freePort()}` : await serveBeside(terminal)
  let printed = ''

  for (const block of blocks) {
    const code = block.code.replace(/https?:\/\/[\w.:-]+/g, (origin) =>
      origin === DOCUMENTED_SERVER ? url : receiver.url,
    )
    const file = /^(?:#|\/\/) (\S+\.\w+)\n/.exec(code)?.[1]
    if (file) terminal.write(file, code)
    else if (startsServer(block)) await terminal.serve(code, new URL(url).port)
    else if (block.language === 'sh') printed = await terminal.run(code)
    else if (block.language === 'graphql') printed = await send(apiOf({ url }, terminal.adminToken()), code)
    else if (block.language === 'text') for (const line of code.trim().split('\n')) expect(printed).toMatch(like(line))
    else throw new Error(`This block cannot be run:\n${code}`)
  }
}

const like = (line) => new RegExp(line.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('…', '.*'))

async function send(api, operation) {
  const data = await api.query(operation)
  for (const result of Object.values(data)) expect(result.userErrors ?? []).toEqual([])
  return JSON.stringify(data)
}

/** Quicker than a process, for the pages that say nothing about how the server is started. */
async function serveBeside(terminal) {
  const server = await startCleanServer()
  terminal.write('.cronfire/url', server.url)
  terminal.write('.cronfire/admin-token', server.token)
  return server.url
}

/** A directory in which cronfire is installed. Variables last from one script to the next. */
function openTerminal() {
  const cwd = mkdtempSync(join(tmpdir(), 'cronfire-manual-'))
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true, maxRetries: 5 }))
  const read = (name) => readFileSync(join(cwd, name), 'utf8')
  const write = (name, text, mode = 0o600) => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true })
    writeFileSync(join(cwd, name), text, { mode })
  }
  write('.variables', '')
  write('node_modules/.bin/cronfire', `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"`, 0o700)
  symlinkSync(ROOT, join(cwd, 'node_modules/cronfire'))
  symlinkSync(join(ROOT, 'node_modules/@modelcontextprotocol'), join(cwd, 'node_modules/@modelcontextprotocol'))

  let scripts = 0
  function start(script, variables = {}) {
    const outputFile = `.output-${++scripts}`
    const output = openSync(join(cwd, outputFile), 'w')
    const PATH = [join(cwd, 'node_modules/.bin'), dirname(process.execPath), process.env.PATH].join(':')
    const shell = spawn('bash', ['-aec', `. ./.variables\n${script}\n${SAVE_VARIABLES}`], {
      cwd,
      env: { PATH, HOME: cwd, TMPDIR: cwd, TZ: 'UTC', ...variables },
      stdio: ['ignore', output, output],
      detached: true,
    })
    onTestFinished(() => endGroup(shell.pid))
    return { shell, printed: () => read(outputFile) }
  }

  return {
    write,
    adminToken: () => read('.cronfire/admin-token').trim(),
    async run(script) {
      const { shell, printed } = start(script)
      const [exitCode] = await once(shell, 'exit')
      expect(exitCode, `${script}\n${printed()}`).toBe(0)
      return printed()
    },
    async serve(script, port) {
      const { shell, printed } = start(script, { CRONFIRE_PORT: port, CRONFIRE_WEBHOOK_ALLOW: '127.0.0.1' })
      const ready = () => {
        expect(shell.exitCode, printed()).toBe(null)
        return existsSync(join(cwd, '.cronfire/url'))
      }
      await vi.waitUntil(ready, { timeout: 90_000 })
    },
  }
}

/** Also ends what a script has left in the background. */
function endGroup(pid) {
  try {
    process.kill(-pid, 'SIGKILL')
  } catch (error) {
    if (error.code !== 'ESRCH') throw error
  }
}
