import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:https'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { freshEmbedded, freshPostgres, hasPostgres, scratchDirectory } from '../support/database.ts'
import { startProcess } from '../support/process.ts'
import { finished, runNow } from '../support/runs.ts'

/** A receiver with a certificate of its own making. */
async function startTlsReceiver() {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(scratchDirectory(), name))
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=receiver -addext subjectAltName=IP:127.0.0.1'
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' })
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, response) => response.end())
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return { url: `https://127.0.0.1:${server.address().port}`, cert }
}

test('a webhook is delivered over HTTPS to a certificate that is trusted, and to no other', async () => {
  const [trusted, stranger] = [await startTlsReceiver(), await startTlsReceiver()]
  const database = await (hasPostgres ? freshPostgres() : freshEmbedded())
  const server = await startProcess(database, { env: { NODE_EXTRA_CA_CERTS: trusted.cert } })
  async function resultAt({ url }) {
    const job = await server.createJob({ target: { webhook: { url } }, policy: { maxAttempts: 1 } })
    return (await finished(server, await runNow(server, job))).result
  }

  expect(await resultAt(trusted)).toMatchObject({ status: 'SUCCESS' })
  expect(await resultAt(stranger)).toMatchObject({
    status: 'FAILED',
    summary: expect.stringMatching(/SELF_SIGNED_CERT/),
  })
})
