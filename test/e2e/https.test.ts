import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:https'
import { connect } from 'node:net'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { freshEmbedded, freshPostgres, hasPostgres, scratchDirectory } from '../support/database.ts'
import { startProcess } from '../support/process.ts'
import { startProxy } from '../support/receiver.ts'
import { finished, runNow } from '../support/runs.ts'

/** A receiver with a certificate of its own making. */
async function startTlsReceiver() {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(scratchDirectory(), name))
  const request =
    'req -x509 -newkey rsa:2048 -nodes -subj /CN=receiver -addext subjectAltName=IP:127.0.0.1,DNS:hook.test'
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

test.each([
  ['HTTPS_PROXY', 'NO_PROXY'],
  ['https_proxy', 'no_proxy'],
])('%s carries a webhook to the name on the certificate only, and %s is heeded', async (proxyVariable, exceptions) => {
  const receiver = await startTlsReceiver()
  const proxy = await startProxy((socket) => {
    socket.write('HTTP/1.1 200 Connection established\r\n\r\n')
    socket.pipe(connect(Number(new URL(receiver.url).port), '127.0.0.1').on('error', () => {})).pipe(socket)
  })
  const env = {
    NODE_EXTRA_CA_CERTS: receiver.cert,
    NODE_OPTIONS: `--import=${new URL('fixtures/no-dns.mjs', import.meta.url)}`,
    CRONFIRE_LOG_LEVEL: 'debug',
    CRONFIRE_HTTPS_PROXY: '',
    [proxyVariable]: proxy.url.replace('//', '//user:hush@'),
    [exceptions]: 'direct.test',
  }
  const server = await startProcess(await (hasPostgres ? freshPostgres() : freshEmbedded()), { env })
  const summaries = []
  for (const url of ['https://hook.test', 'https://other.test', 'https://direct.test', receiver.url]) {
    const job = await server.createJob({ target: { webhook: { url } }, policy: { maxAttempts: 1 } })
    summaries.push((await finished(server, await runNow(server, job))).result.summary)
  }
  expect(summaries).toEqual(
    ['HTTP 200', 'ALTNAME_INVALID', 'ENOTFOUND', 'HTTP 200'].map((text) => expect.stringContaining(text)),
  )
  expect(proxy.tunnels.map(({ target }) => target)).toEqual(['hook.test:443', 'other.test:443'])
  expect(proxy.tunnels[0].headers['proxy-authorization']).toBe(`Basic ${btoa('user:hush')}`)
  expect(JSON.stringify([summaries, server.output])).not.toContain('hush')
})
