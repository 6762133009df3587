// Steady mixed load on a real server with a 512 MB heap. Fails if the memory that it retains grows.
// Usage: npm run soak [-- MINUTES]. It uses the embedded database unless CRONFIRE_DATABASE_URL names an empty one.
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { createClient } from '../src/client/index.ts'

const MINUTES = Number(process.argv[2] ?? 10)
const SAMPLES = 20
const JOBS = 100
const MiB = 1024 * 1024
const ALLOWED_GROWTH = 5 * MiB
const FIRES = 'subscription { fireStatusChanged { cursor to fire { id cronJob { name } } } }'
if (!(MINUTES > 0)) throw new Error('The argument is the number of minutes')

const counts = { deliveries: 0, requests: 0, subscriptions: 0, events: 0 }
const receiver = createServer((request, response) => {
  // Every tenth delivery fails, and is tried again.
  request.resume().on('end', () => response.writeHead(++counts.deliveries % 10 ? 200 : 503).end('{}'))
}).listen(0, '127.0.0.1')
await once(receiver, 'listening')

const token = randomUUID()
const dataDir = mkdtempSync(join(tmpdir(), 'cronfire-soak-'))
const probe = new URL('../test/support/heap-probe.mjs', import.meta.url)
const bin = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url))
const flags = ['--port=0', `--data-dir=${dataDir}`, '--webhook-allow=127.0.0.1', '--log-level=warn']
const server = spawn(
  process.execPath,
  ['--max-old-space-size=512', '--expose-gc', `--import=${probe}`, bin, 'serve', ...flags],
  {
    env: { ...process.env, CRONFIRE_ADMIN_TOKEN: token },
    stdio: ['ignore', 'pipe', 'inherit'],
  },
)
process.on('exit', () => {
  server.kill('SIGKILL')
  rmSync(dataDir, { recursive: true, force: true, maxRetries: 5 })
})
process.on('SIGINT', () => process.exit(130))

const lines = createInterface(server.stdout)[Symbol.asyncIterator]()
async function printed(pattern: RegExp): Promise<string> {
  for (let line = await lines.next(); !line.done; line = await lines.next()) {
    const found = pattern.exec(line.value)
    if (found) return found[0]
  }
  throw new Error('The server has exited')
}

const url = await printed(/http:\S+/)
const client = createClient({ url, token })
const post = (query: string, headers = {}) =>
  fetch(`${url}/graphql`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...headers },
    body: JSON.stringify({ query }),
  })
const listen = () => post(FIRES, { accept: 'text/event-stream' })

const webhook = { url: `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/`, payload: { a: 1 } }
const message = { conversationId: 'soak', text: 'hello' }
const job = (n: number) => ({
  name: `job ${n}`,
  schedule: { interval: { everySeconds: 2 } },
  target: n % 2 ? { webhook } : { message },
})
await client.createCronJobs({ jobs: Array.from({ length: JOBS }, (_, n) => job(n)) })

/** A failure of `work` is an unhandled rejection, which fails the run. */
async function every(ms: number, counted: keyof typeof counts, work: () => Promise<unknown>): Promise<never> {
  for (; ; await sleep(ms)) await work().then(() => counts[counted]++)
}

const unread = await listen()
void every(0, 'subscriptions', async () => {
  for await (const _ of client.subscribe(FIRES)) counts.events++
})
void every(100, 'subscriptions', async () => (await listen()).body?.cancel())
void every(100, 'subscriptions', async () => {
  for await (const _ of client.subscribe('subscription { schedulerChanged { nodes } }')) break
})
void every(500, 'requests', () =>
  client.request('{ cronJobs(first: 25) { totalCount nodes { name recentFires { status } } } }'),
)
// Texts and tokens that never repeat would fill any cache without a bound.
void every(10, 'requests', () => client.request(`{ cronJobByKey(dedupeKey: "${randomUUID()}") { id } }`))
void every(50, 'requests', async () =>
  (await post('{ viewer { id } }', { authorization: `Bearer ${randomUUID()}` })).text(),
)
void every(500, 'requests', async () => {
  const { cronJob } = await client.createCronJob({ job: job(0) })
  if (cronJob) await client.setCronJobEnabled({ id: cronJob.id, enabled: false })
})
void every(5000, 'requests', async () =>
  (await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${token}` } })).text(),
)

const retained: number[] = []
for (let sample = 1; sample <= SAMPLES; sample++) {
  await sleep((MINUTES * 60_000) / SAMPLES)
  server.kill('SIGUSR2')
  const { heapUsed, arrayBuffers, rss } = JSON.parse(await printed(/(?<=^memory ).*/))
  retained.push(heapUsed + arrayBuffers)
  const mib = (bytes: number) => `${(bytes / MiB).toFixed(1)} MiB`
  console.log(
    `${sample}/${SAMPLES}  retained ${mib(heapUsed + arrayBuffers)}  resident ${mib(rss)}  ${JSON.stringify(counts)}`,
  )
}
await unread.body?.cancel()

// Caches fill in the first half. The least of five samples is what stays when nothing is under way.
const growth = Math.min(...retained.slice(-5)) - Math.min(...retained.slice(SAMPLES / 2 - 5, SAMPLES / 2))
const isFlat = growth < ALLOWED_GROWTH && Object.values(counts).every(Boolean)
console.log(
  `${isFlat ? 'Passed' : 'FAILED'}: retained memory changed by ${(growth / MiB).toFixed(1)} MiB over the second half.`,
)
process.exit(isFlat ? 0 : 1)
