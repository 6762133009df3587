import { execFileSync } from 'node:child_process'
import { constants, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { quickDatabase } from '../cli/operator.ts'
import { freePort } from '../support/daemon.ts'
import { scratchDirectory } from '../support/database.ts'
import { PROCESS_TOKEN, runCronfire, startProcess } from '../support/process.ts'

// It has a change of the clocks, and in UTC each of its fires falls on the next day.
const DAYS = Array.from({ length: 30 }, (_, index) => `2025-11-${String(index + 1).padStart(2, '0')}`)
const MIDWAY = '2025-11-15'
const isFlaky = (day) => day.endsWith('7')

const patiently = (condition) => vi.waitUntil(condition, { timeout: 200_000, interval: 50 })
const linesOf = (path) => readFileSync(path, 'utf8').split('\n').slice(0, -1)

function totalsOf(orders) {
  const totals = {}
  for (const [, country, product, cents] of orders.map((order) => order.split(','))) {
    for (const key of [`country,${country}`, `product,${product}`]) totals[key] = (totals[key] ?? 0) + Number(cents)
  }
  return Object.entries(totals)
    .map(([key, sum]) => `${key},${sum}`)
    .sort()
}

const logOf = (day, orders) => ({
  'extract 1': orders.map((order) => `Read order ${order.split(',')[0]}`),
  ...(isFlaky(day) && { 'by-country 1': ['The country service did not answer'] }),
  [`by-country ${isFlaky(day) ? 2 : 1}`]: [`Summed ${day} by country`],
  'by-product 1': [`Summed ${day} by product`],
  'load 1': [`Loaded ${orders.length} orders of ${day}`],
})

test('the ETL example backfills a month in a pool of two across a restart, and its log misses no line', {
  tags: 'long',
  timeout: 400_000,
}, async () => {
  const ETL_DIR = scratchDirectory()
  execFileSync(process.execPath, ['examples/etl/make-orders.mjs', ETL_DIR, '2025-11'])
  const sourceOf = (day) => join(ETL_DIR, 'source', `${day}.csv`)
  const orders = Object.fromEntries(DAYS.map((day) => [day, linesOf(sourceOf(day))]))
  // One day's orders come through a pipe, so its extract is under way for as long as the test wants.
  rmSync(sourceOf(MIDWAY))
  execFileSync('mkfifo', [sourceOf(MIDWAY)])

  const database = await quickDatabase()
  const settings = {
    CRONFIRE_PORT: String(await freePort()),
    CRONFIRE_DATA_DIR: database.dataDir ?? scratchDirectory(),
  }
  const serve = () => startProcess(database, { args: ['--runner'], env: settings })
  const first = await serve()
  const env = { CRONFIRE_URL: first.url, CRONFIRE_TOKEN: PROCESS_TOKEN, ETL_DIR }
  const start = (words) => runCronfire(words.split(' '), { env })
  const succeeds = async ({ exited }) => {
    const { code, stdout, stderr } = await exited
    expect(code, stdout + stderr).toBe(0)
  }
  await patiently(
    async () => (await first.query('{ principals(role: AGENT) { nodes { id } } }')).principals.nodes.length,
  )
  await succeeds(start('apply examples/etl/jobs.yaml'))
  // Tonight's own fire must not join in.
  await succeeds(start('pause etl'))
  const logs = start('logs etl -f --json')
  const logged = () =>
    logs.output.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
  await patiently(() => logs.output.stderr.includes('Following'))
  const backfill = start('backfill etl --from 2025-11-01 --until 2025-12-01 --concurrency 4 --yes')

  const pipe = await patiently(() =>
    open(sourceOf(MIDWAY), constants.O_WRONLY | constants.O_NONBLOCK).catch(() => null),
  )
  onTestFinished(() => pipe.close())
  const feed = (from, to) => pipe.write(`${orders[MIDWAY].slice(from, to).join('\n')}\n`)
  await feed(0, 10)
  await patiently(() => logged().some(({ line }) => line === `Read order ${MIDWAY}-10`))
  await first.kill('SIGTERM')
  expect(existsSync(join(ETL_DIR, 'warehouse', `${DAYS.at(-1)}.csv`))).toBe(false)
  await feed(10, 20)
  await patiently(() => linesOf(join(ETL_DIR, 'work', MIDWAY, 'orders.csv')).length === 20)
  const second = await serve()
  await patiently(() => logged().some(({ line }) => line === `Read order ${MIDWAY}-20`))
  await feed(20)
  await pipe.close()
  await succeeds(backfill)

  expect(readdirSync(join(ETL_DIR, 'warehouse'))).toHaveLength(DAYS.length)
  for (const day of DAYS) expect(linesOf(join(ETL_DIR, 'warehouse', `${day}.csv`)), day).toEqual(totalsOf(orders[day]))

  const { workflowRuns } = await second.query(
    '{ workflowRuns(first: 31) { nodes { status fire { id scheduledFor } steps { tries { startedAt finishedAt } } } } }',
  )
  const runs = workflowRuns.nodes.sort((a, b) => a.fire.scheduledFor.localeCompare(b.fire.scheduledFor))
  expect(runs.map(({ status, steps }) => [status, ...steps.map(({ tries }) => tries.length)])).toEqual(
    DAYS.map((day) => ['SUCCEEDED', 1, isFlaky(day) ? 2 : 1, 1, 1]),
  )
  const isOpenAt =
    (at) =>
    ({ startedAt, finishedAt }) =>
      startedAt <= at && at < finishedAt
  const mostAtOnce = (tries) => Math.max(...tries.map(({ startedAt }) => tries.filter(isOpenAt(startedAt)).length))
  const triesOf = ({ steps }) => steps.flatMap(({ tries }) => tries)
  expect(mostAtOnce(runs.flatMap(triesOf))).toBe(2)
  expect(Math.max(...runs.map((run) => mostAtOnce(triesOf(run)))), 'transforms side by side').toBe(2)

  const wanted = DAYS.map((day) => logOf(day, orders[day]))
  await expect.poll(() => logged().length).toBeGreaterThanOrEqual(wanted.flatMap(Object.values).flat().length)
  const followed = new Map(runs.map(({ fire }) => [fire.id, {}]))
  for (const { fireId, step, attempt, line } of logged()) {
    const [log, part] = [followed.get(fireId), `${step} ${attempt}`]
    log[part] = [...(log[part] ?? []), line]
  }
  expect([...followed.values()]).toEqual(wanted)
})
