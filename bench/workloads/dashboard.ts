import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { chromium, type Page } from 'playwright-core'
import { findChromium } from '../../test/support/programs.ts'
import { countSuccesses, createJobs, jobInput } from '../rig/api.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { restingJobs } from '../rig/jobs.ts'
import { median, percentile, range } from '../rig/numbers.ts'
import { size } from '../rig/options.ts'
import { startReceiver } from '../rig/receiver.ts'
import type { Scope } from '../rig/scope.ts'
import type { Trial, Workload } from '../rig/workload.ts'

const JOBS = size(100_000, 200)
const FIRES_PER_SECOND = size(1000, 20)
const LOADS = size(11, 1)
const WARM_UP_MS = size(10_000, 2000)
const TYPED = 'job-42'

/** The busy jobs are the newest, so every row of the first page fires every second. */
async function startBusyServer(scope: Scope) {
  const server = await startCronfire(scope)
  const origin = (await startReceiver(scope)).origin()
  const jobs = restingJobs(JOBS, origin).map(jobInput)
  const busy = jobs.splice(-FIRES_PER_SECOND).map((job) => ({ ...job, schedule: { interval: { everySeconds: 1 } } }))
  await createJobs(server, [...jobs, ...busy])
  await sleep(WARM_UP_MS)
  return server
}

/** Notes the time of the first frame that shows the totals, the chart and the jobs. */
const WATCH_FOR_USABLE = `window.usableAt = new Promise((resolve) => {
  const observer = new MutationObserver(() => {
    const isShown = (selector) => document.querySelector(selector)?.closest('[hidden]') === null
    if (!['.stats', '[role=slider]', 'tbody tr'].every(isShown)) return
    observer.disconnect()
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))
  })
  observer.observe(document, { childList: true, subtree: true, attributes: true })
})`

/** From the start of navigation, with an empty cache, until the page is painted with its data. */
async function load(page: Page, link: string) {
  await page.addInitScript(WATCH_FOR_USABLE)
  // Lets the new tab settle, and meets the server at any point of its second.
  await sleep(size(1000 + Math.random() * 1000, 0))
  await page.goto(link, { waitUntil: 'commit' })
  const gaveUp = sleep(30_000, null, { ref: false }).then(() => assert.fail('The page never became usable'))
  return Promise.race([page.evaluate<number>('window.usableAt'), gaveUp])
}

/** Works the page for a while. The browser reports each input that took 16 ms or more to reach the screen. */
async function work(page: Page) {
  const observed = await page.evaluateHandle(() => {
    const seen = { inputs: [16] }
    new PerformanceObserver((list) => seen.inputs.push(...list.getEntries().map(({ duration }) => duration))).observe({
      type: 'event',
      durationThreshold: 16,
    } as PerformanceObserverInit)
    return seen
  })
  const newest = page.locator('tbody tr .strip i').first()
  const before = await newest.getAttribute('title')
  await page.getByRole('slider').focus()
  for (const _ of range(size(40, 12))) await page.keyboard.press('ArrowLeft', { delay: 250 })
  // Times out if the list does not follow the fires.
  await newest.and(page.locator(`:not([title="${before}"])`)).waitFor()

  await page.getByRole('searchbox').pressSequentially(TYPED, { delay: 100 })
  const typedAt = performance.now()
  await page.locator('tbody tr').first().filter({ hasText: TYPED }).waitFor()
  const searchMs = performance.now() - typedAt
  return { searchMs, slowestInputMs: percentile((await observed.jsonValue()).inputs, 100) }
}

const firstPage: Trial = {
  name: 'cronfire’s first page',
  system: 'cronfire',
  once: true,
  async measure(scope) {
    const executablePath = findChromium()
    assert(executablePath, 'chromium was not found on the PATH, and CHROMIUM is not set')
    const server = await startBusyServer(scope)
    // A server has no GPU, and emulating one would cost more than painting without.
    const browser = await chromium.launch({ executablePath, args: ['--disable-gpu'] })
    scope.defer(() => browser.close())
    const link = `${server.url}/#token=${server.token}`
    const open = () => browser.newPage({ viewport: { width: 1440, height: 900 } })

    const start = { at: Date.now(), fires: await countSuccesses(server) }
    const loads: number[] = []
    for (const _ of range(LOADS)) {
      const page = await open()
      loads.push(await load(page, link))
      await page.close()
    }
    const page = await open()
    await load(page, link)
    const { searchMs, slowestInputMs } = await work(page)
    const fires = (await countSuccesses(server)) - start.fires

    return {
      'usable, ms': median(loads),
      'slowest load, ms': percentile(loads, 100),
      'slowest input, ms': slowestInputMs,
      'search, ms': searchMs,
      'fires/s': (fires * 1000) / (Date.now() - start.at),
    }
  },
}

export default {
  title: `the dashboard, with ${JOBS.toLocaleString('en-US')} jobs and ${FIRES_PER_SECOND.toLocaleString('en-US')} fires a second`,
  trials: [firstPage],
  targets: [
    { name: 'first page usable, ms', value: (median) => median(firstPage, 'usable, ms'), atMost: 1000 },
    { name: 'slowest input to paint, ms', value: (median) => median(firstPage, 'slowest input, ms'), atMost: 200 },
    // Otherwise the page was measured under less load than the title says.
    {
      name: 'share of the fires kept up',
      value: (median) => median(firstPage, 'fires/s') / FIRES_PER_SECOND,
      atLeast: 0.95,
    },
  ],
} satisfies Workload
