import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { describe, expect, it, onTestFinished } from 'vitest'
import { QUICK_HEARTBEATS, serverWithAgent } from '../client/support.ts'
import { HOUR, MINUTE, until } from '../support/api.ts'
import { freePort } from '../support/daemon.ts'
import { freshDatabase, scratchDirectory } from '../support/database.ts'
import { startProcess } from '../support/process.ts'
import { startReceiver } from '../support/receiver.ts'

function startExample({ url, token }, TMPDIR = scratchDirectory()) {
  const env = { CRONFIRE_URL: url, CRONFIRE_TOKEN: token, TMPDIR }
  const child = spawn(process.execPath, ['examples/agent.mjs'], { env, stdio: 'ignore' })
  const exited = once(child, 'exit')
  const end = (signal) => {
    child.kill(signal)
    return exited
  }
  onTestFinished(async () => void (await end('SIGKILL')))
  return { child, end }
}

/** A site whose pages answer only when the test says so, which sets the agent's pace. */
async function slowSite() {
  const { url, requests } = await startReceiver(() => {})
  const asked = (page) => until(() => requests.find(({ path }) => path === `/${page}`))
  return {
    payload: (...pages) => ({ urls: pages.map((page) => `${url}/${page}`) }),
    asked,
    answer: async (page, status = 200) => (await asked(page)).response.writeHead(status).end(),
  }
}

describe('the example agent, as its own process', () => {
  it('keeps its claim through a run that is longer than its silence timeout, and succeeds', {
    tags: 'long',
  }, async () => {
    const { server, access, fireAgentJob, awaitField } = await serverWithAgent()
    const site = await slowSite()
    const pages = [1, 2, 3, 4]
    const fire = await fireAgentJob({ payload: site.payload(...pages, 'last'), policy: QUICK_HEARTBEATS })
    startExample(access)
    for (const page of pages) {
      await site.answer(page)
      await until(async () => (await server.fire(fire.id, 'progressNote')).progressNote === `Checked ${page} of 5`)
    }
    await site.answer('last', 404)

    const result = await awaitField(fire, 'result')
    expect(result).toMatchObject({ status: 'SUCCESS', summary: '1 of 5 links are broken, 1 of them newly.' })
    const { startedAt, finishedAt } = await server.fire(fire.id)
    expect(new Date(finishedAt) - new Date(startedAt)).toBeGreaterThan(QUICK_HEARTBEATS.silenceTimeoutSeconds * 1000)
  })

  it('ends UNKNOWN at once after a kill -9 and a restart, while a live twin keeps its run', async () => {
    const { server, access, fireAgentJob, awaitField } = await serverWithAgent()
    const site = await slowSite()
    const host = scratchDirectory()
    const policy = { silenceTimeoutSeconds: HOUR / 1000 }

    const survivor = await fireAgentJob({ payload: site.payload('survivor'), policy })
    const twin = startExample(access, host)
    await site.asked('survivor')
    // Frozen, and with its open poll ended by the restart, the twin lives on but cannot take the next fire.
    twin.child.kill('SIGSTOP')
    await server.restart()

    const doomed = await fireAgentJob({ payload: site.payload('doomed'), policy })
    const victim = startExample(access, host)
    await site.asked('doomed')
    await victim.end('SIGKILL')
    expect((await server.fire(doomed.id)).status).toBe('RUNNING')

    startExample(access, host)
    expect(await awaitField(doomed, 'result')).toMatchObject({ status: 'UNKNOWN', reason: 'OWNER_LOST' })
    twin.child.kill('SIGCONT')
    await site.answer('survivor')
    expect((await awaitField(survivor, 'result')).status).toBe('SUCCESS')
  })

  it('times out while frozen, and its late result is kept', async () => {
    const { server, access, fireAgentJob, awaitField } = await serverWithAgent()
    const site = await slowSite()
    const fire = await fireAgentJob({ payload: site.payload('page') })
    const { child } = startExample(access)
    await site.asked('page')

    child.kill('SIGSTOP')
    await server.advance(6 * MINUTE)
    const timedOut = { status: 'TIMEOUT', source: 'SYSTEM', reason: 'TIMEOUT' }
    expect(await awaitField(fire, 'result')).toMatchObject(timedOut)

    await site.answer('page')
    child.kill('SIGCONT')
    expect(await awaitField(fire, 'lateResult')).toMatchObject({ source: 'AGENT', output: { broken: [] } })
    expect((await server.fire(fire.id)).result).toMatchObject(timedOut)
  })

  it('loses no result to a kill -9 of the server, and exits cleanly on SIGTERM', { tags: 'long' }, async () => {
    const database = await freshDatabase()
    const env = { CRONFIRE_PORT: String(await freePort()) }
    const first = await startProcess(database, { env })
    const agent = await first.principal('AGENT')
    const site = await slowSite()
    const target = { agent: { agentId: agent.id, message: 'check', payload: site.payload('page') } }
    const { id, version } = await first.createJob({ target })
    const { fire } = await first.confirm('runCronJobNow', { id, expectedVersion: version })
    const example = startExample({ url: first.url, token: agent.token })
    await site.asked('page')

    await first.kill()
    await site.answer('page')
    const exited = example.end('SIGTERM')
    const second = await startProcess(database, { env })
    expect(await exited).toEqual([0, null])
    expect((await second.fire(fire.id)).result).toMatchObject({ status: 'SUCCESS', source: 'AGENT' })
  })
})
