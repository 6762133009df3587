// A throw-away server with a day of history, all of it made by the real engine.
import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { startApp } from '../../src/app.ts'
import { createClient, startAgent } from '../../src/client/index.ts'
import { newToken } from '../../src/domain/access/tokens.ts'
import { startRunner } from '../../src/runner/index.ts'
import { replayDay } from './day.ts'
import { startServices } from './services.ts'
import { timeMachine } from './time-machine.ts'
import { actions, assistant } from './workers.ts'

const cleanups: (() => unknown)[] = []
const interrupted = new AbortController()
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interrupted.abort())

async function run() {
  console.log('Replaying a day in the life of a small shop…')
  const dataDir = await mkdtemp(join(tmpdir(), 'cronfire-demo-'))
  cleanups.push(() => rm(dataDir, { recursive: true, force: true }))
  const services = await startServices()
  cleanups.push(services.stop)

  const token = newToken()
  const app = await startApp({
    port: 0,
    dataDir,
    adminToken: token,
    webhookAllow: ['127.0.0.1'],
    logLevel: 'error',
    drainSeconds: 0,
    actions,
  })
  cleanups.push(app.stop)
  const { url } = app
  const admin = createClient({ url, token })
  const time = timeMachine(app, admin, interrupted.signal)

  await replayDay({
    url,
    admin,
    services,
    time,
    startWorkers(tokens) {
      const shared = { url, waitSeconds: 1 }
      const workers = [
        startAgent({ ...shared, token: tokens.assistant, workerName: 'assistant-1', handler: assistant }),
        startRunner({ ...shared, token: tokens.runner, workerName: 'db-host' }),
      ]
      cleanups.push(() => Promise.all(workers.map((worker) => worker.stop({ graceSeconds: 0 }))))
    },
  })

  console.log(`\n  ${url}/#token=${token}\n\nCtrl-C stops the demo and deletes its data.`)
  if (!interrupted.signal.aborted) await once(interrupted.signal, 'abort')
}

try {
  await run()
} catch (error) {
  if (!interrupted.signal.aborted) throw error
} finally {
  for (const cleanup of cleanups.reverse()) await cleanup()
}
