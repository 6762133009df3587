import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { preview } from 'vite'
import { expect, onTestFinished, vi } from 'vitest'
import { scrape } from '../api/operations/support.ts'
import { until } from '../support/api.ts'
import { freePort } from '../support/daemon.ts'
import { scratchDirectory } from '../support/database.ts'
import { replaceJob, runNow, setEnabled, startSilentReceiver, webhook } from '../support/jobs.ts'
import { test } from './support.ts'

/** Builds an example as its first lines say, and returns its address. */
async function serveExample(name, server) {
  const [root, outDir] = [`examples/${name}`, scratchDirectory()]
  const npx = (...args) => promisify(execFile)('npx', ['--no', '--', ...args], { cwd: root })
  if (name === 'relay') await npx('relay-compiler')
  await npx('vite', 'build', '--outDir', outDir)
  vi.stubEnv('CRONFIRE_URL', server.url)
  const site = await preview({
    root,
    build: { outDir },
    preview: { host: '127.0.0.1', port: await freePort() },
    logLevel: 'silent',
  })
  vi.unstubAllEnvs()
  onTestFinished(() => site.close())
  return site.resolvedUrls.local[0]
}

test.for(['apollo', 'relay'])(
  'the %s example stays right through an edit and a restart',
  async (name, { page, server }) => {
    const receiver = await startSilentReceiver()
    const job = await server.createJob({ name: 'Old name', target: webhook(receiver.url) })
    await page.goto(`${await serveExample(name, server)}#token=${server.token}`)
    const rows = () =>
      page
        .locator('tr')
        .evaluateAll((rows) => rows.map(({ cells }) => [0, 1, 3].map((i) => cells[i].textContent).join('|')))
    const ended = () => page.getByRole('listitem').allInnerTexts()
    await expect.poll(rows).toEqual(['Old name|ACTIVE|'])

    // The fire of the replaced job ends after the edit, and must not bring that job back.
    await runNow(server, job)
    const { response } = await receiver.request(0)
    const edited = await replaceJob(server, job, { name: 'New name' })
    await expect.poll(rows).toEqual(['New name|ACTIVE|RUNNING'])
    response.end()
    await expect.poll(ended).toEqual(['Old name: SUCCESS'])
    expect(await rows()).toEqual(['New name|ACTIVE|SUCCESS'])

    await until(async () => (await scrape(server)).cronfire_subscribers === 2)
    const port = Number(new URL(server.url).port)
    await server.restart({ port: await freePort() })
    await runNow(server, await server.createJob({ name: 'another' }))
    await setEnabled(server, edited, false)
    await server.restart({ port })
    await expect.poll(rows).toEqual(['another|ACTIVE|SUCCESS', 'New name|PAUSED|SUCCESS'])
    await expect.poll(ended).toEqual(['another: SUCCESS', 'Old name: SUCCESS'])
  },
)
