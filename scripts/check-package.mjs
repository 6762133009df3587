// Installs the project outside the checkout, from a tarball and from a git URL (so HEAD), and uses it as a user would.
import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath, pathToFileURL } from 'node:url'

const checkout = fileURLToPath(new URL('..', import.meta.url))
const { devDependencies } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'))
const scratch = mkdtempSync(join(tmpdir(), 'cronfire-package-'))
const USE_TIMEOUT_MS = 120_000

const CONSUMER = `
import { defineAction, z } from 'cronfire'
import { createClient } from 'cronfire/client'

defineAction({ name: 'shout', input: z.object({ text: z.string() }), timeoutSeconds: 1, safeToRepeat: true,
  run: async ({ text }) => text.toUpperCase() })

const [url = '', token = ''] = process.argv.slice(2)
const client = createClient({ url, token })
// @ts-expect-error: this line is fine only if the types are missing
const wrong = () => client.cronJob({ id: 1 })

const after = await client.eventCursor()
const target = { message: { conversationId: 'check', text: 'hello' } }
await client.createCronJob({ job: { name: 'check', schedule: { interval: { everySeconds: 1 } }, target } })
for await (const event of client.fireStatusChanged({ after })) {
  if (event.to !== 'FINISHED') continue
  console.log(event.resultStatus)
  break
}
`

function run(cwd, program, args, options) {
  return execFileSync(program, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'], ...options })
}

function tarball() {
  const lines = run(checkout, 'npm', ['pack', '--pack-destination', scratch]).trim().split('\n')
  return join(scratch, lines.at(-1))
}

async function urlOf(server) {
  for await (const line of createInterface(server.stdout)) {
    const [url] = line.match(/http:\/\/[\d.]+:\d+/) ?? []
    if (url) return url
  }
  throw new Error('cronfire serve ended before it was ready')
}

async function check(name, source) {
  const project = join(scratch, name)
  const bin = (program) => join(project, 'node_modules/.bin', program)
  mkdirSync(project)
  writeFileSync(join(project, 'package.json'), '{ "type": "module", "private": true }')
  writeFileSync(join(project, 'consumer.ts'), CONSUMER)
  const tools = ['typescript', '@types/node'].map((tool) => `${tool}@${devDependencies[tool]}`)
  run(project, 'npm', ['install', '--no-audit', '--no-fund', source, ...tools])
  const compilerOptions = ['--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node']
  run(project, bin('tsc'), [...compilerOptions, 'consumer.ts'], { stdio: 'inherit' })

  const stdio = ['ignore', 'pipe', 'inherit']
  const server = spawn(bin('cronfire'), ['serve', '--port', '0'], { cwd: project, stdio, timeout: USE_TIMEOUT_MS })
  const exited = once(server, 'exit')
  try {
    const url = await urlOf(server)
    const token = readFileSync(join(project, '.cronfire/admin-token'), 'utf8')
    assert.equal(run(project, process.execPath, ['consumer.js', url, token], { timeout: USE_TIMEOUT_MS }), 'SUCCESS\n')
    assert.match(await (await fetch(url)).text(), /<script/, 'The dashboard is missing')
  } finally {
    server.kill()
    await exited
  }
  console.log(`ok: installed from ${name}, it fires a job and the client has its types`)
}

try {
  await check('tarball', tarball())
  await check('git', `git+${pathToFileURL(checkout)}`)
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
