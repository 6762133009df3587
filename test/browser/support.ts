import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import axe from 'axe-core'
import { chromium } from 'playwright-core'
import { test as base, expect } from 'vitest'
import { createClient } from '../../src/client/index.ts'
import { defineAction, z } from '../../src/index.ts'
import { findChromium } from '../support/programs.ts'
import { startServer } from '../support/server.ts'

const WAIT_MS = 30_000

const echo = defineAction({ name: 'echo', input: z.object({ text: z.string() }), run: (input) => input })

export const test = base.extend({
  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu'] })
      await use(browser)
      await browser.close()
    },
    { scope: 'file' },
  ],

  // biome-ignore lint/correctness/noEmptyPattern: as above
  server: async ({}, use) => use(await startServer({ actions: [echo] })),

  timezoneId: 'UTC',

  api: ({ server }, use) => use(createClient({ url: server.url, token: server.token })),

  /** An agent, and a `target` that gives it work. */
  async agent({ server, api }, use) {
    const agent = await addPrincipal(server, api, 'bot', 'AGENT')
    await use({ ...agent, target: { agent: { agentId: agent.id, message: 'Go' } } })
  },

  /** Every test also fails on an uncaught error, a 404, a breach of the Content-Security-Policy or a request to elsewhere. */
  async page({ browser, server, timezoneId }, use) {
    const context = await browser.newContext({
      baseURL: server.url,
      locale: 'en-US',
      timezoneId,
      reducedMotion: 'reduce',
      viewport: { width: 1360, height: 900 },
    })
    context.setDefaultTimeout(WAIT_MS)
    const page = await context.newPage()
    const faults = []
    page.on('pageerror', (error) => faults.push(error.message))
    page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()))
    page.on(
      'request',
      (request) => !/^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) && faults.push(request.url()),
    )
    page.on('response', (response) => response.status() === 404 && faults.push(`404: ${response.url()}`))
    await use(page)
    await context.close()
    expect(faults).toEqual([])
  },

  /** Opens an address, signed in as the admin or with another token. */
  open: ({ page, server }, use) => use((path, token = server.token) => page.goto(`${path}#token=${token}`)),
})

/** Waits until the element holds the text. */
export const shows = (locator, text) => expect.poll(() => locator.innerText()).toMatch(text)

export const button = (within, name) => within.getByRole('button', { name, exact: true })
export const link = (within, name) => within.getByRole('link', { name, exact: true })
export const field = (within, label) => within.getByLabel(label, { exact: true })

/** A button in the menu of a job's header, which this opens. */
export async function inMenu(page, name) {
  await button(page, 'More actions').click()
  return button(page, name)
}

/** The message that is tied to a field, once that field is marked as wrong. */
export async function errorAt(page, label) {
  const input = field(page, label).and(page.locator('[aria-invalid=true]'))
  return page.locator(`[id="${await input.getAttribute('aria-describedby')}"]`).innerText()
}

export async function violations(page) {
  await page.evaluate(axe.source)
  const { violations, passes } = await page.evaluate(() => globalThis.axe.run({ preload: false }))
  expect(passes.map(({ id }) => id)).toContain('color-contrast')
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  )
}

export const HOURLY = { interval: { everySeconds: 3600 } }
export const MESSAGE = { message: { conversationId: 'team', text: 'Good morning' } }

export async function addJob(api, job = {}) {
  return (await api.createCronJob({ job: { name: 'Greeting', schedule: HOURLY, target: MESSAGE, ...job } })).cronJob
}

export async function runNow(api, { id, version }) {
  const { confirmation } = await api.runCronJobNow({ id, expectedVersion: version })
  return (await api.approveConfirmation({ id: confirmation.id })).fire
}

export async function addPrincipal(server, api, name, role) {
  const { principal, token } = await api.createPrincipal({ name, role })
  return { id: principal.id, token, api: createClient({ url: server.url, token }) }
}

export async function claim(agent) {
  const { claims } = await agent.api.claimFires({ workerName: 'worker-1', startFingerprint: 'a', waitSeconds: 20 })
  return claims[0]
}

/** A network between the browser and the server that can be cut. */
export async function startNetwork(url) {
  const sockets = new Set()
  let down = false
  const proxy = createServer((near) => {
    if (down) return near.destroy()
    const far = connect(Number(new URL(url).port), '127.0.0.1')
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}))
    near.pipe(far).pipe(near)
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  function cut() {
    down = true
    for (const socket of sockets) socket.destroy()
  }
  return {
    url: `http://127.0.0.1:${proxy.address().port}`,
    cut,
    mend() {
      down = false
    },
    close() {
      cut()
      proxy.close()
    },
  }
}

/** Where the pointer would rest on an element. */
export async function centreOf(locator) {
  const { x, y, width, height } = await locator.boundingBox()
  return [x + width / 2, y + height / 2]
}

/** A double click whose second half comes only after the page has answered the first. */
export async function slowDoubleClick(page, locator, between) {
  await locator.click()
  await between()
  await page.mouse.down({ clickCount: 2 })
  await page.mouse.up({ clickCount: 2 })
}

/** The server carries out the next operation of this name, and its reply never arrives. */
export async function loseReply(page, operationName) {
  let lost = false
  await page.route('**/graphql', async (route) => {
    if (lost || route.request().postDataJSON()?.operationName !== operationName) return route.fallback()
    lost = true
    await route.fetch()
    await route.abort()
  })
}

/** The names of the mutations that the page sends from now on. */
export function recordMutations(page) {
  const names = []
  page.on('request', (request) => {
    const { query, operationName } = request.postDataJSON() ?? {}
    if (query?.startsWith('mutation')) names.push(operationName)
  })
  return names
}
