import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { findProgram } from '../support/programs.ts'
import { startProgram, startSender } from './support.ts'

const [php, gunicorn, nginx] = ['php', 'gunicorn', 'nginx'].map(findProgram)

const BATCHES = `<?php
for ($batch = 1; $batch <= 10; $batch++) {
  echo str_pad("batch $batch", (int) $_GET['width']), "\\n";
  flush();
  usleep((int) $_GET['pause']);
}
file_put_contents(__DIR__ . '/batches', $batch - 1);`

test.skipIf(!php).each([
  ['slowly', 'width=1&pause=200000'],
  ['at length', 'width=50000&pause=10000'],
])('a PHP script that prints its progress %s runs to its end', async (_, query) => {
  const { url, directory } = await startProgram(php, (port) => ({
    files: { 'index.php': BATCHES },
    args: ['-n', '-S', `127.0.0.1:${port}`],
  }))
  const attempt = await startSender().send(`${url}/?${query}`)
  expect(attempt).toMatchObject({ kind: 'success', output: expect.stringMatching(/^batch 1/) })
  expect(readFileSync(join(directory, 'batches'), 'utf8')).toBe('10')
})

const APP = `import os
def app(request, respond):
    request['wsgi.input'].read()
    respond('200 OK', [('Content-Type', 'text/plain')])
    yield request['REMOTE_PORT'].encode()
    if request['PATH_INFO'] == '/die':
        os._exit(1)
`

const startGunicorn = () =>
  startProgram(gunicorn, (port) => ({
    files: { 'hook.py': APP },
    args: [
      '--bind',
      `127.0.0.1:${port}`,
      '--threads',
      '2',
      '--keep-alive',
      '30',
      '--graceful-timeout',
      '0',
      'hook:app',
    ],
  }))

test.skipIf(!gunicorn)('a last try takes no connection that gunicorn could be closing', async () => {
  const { url } = await startGunicorn()
  const { send } = startSender()
  const portOf = async (isLastTry) => (await send(url, { isLastTry })).output
  const ports = [await portOf(false), await portOf(true), await portOf(true), await portOf(false)]
  expect(new Set(ports).size).toBe(3)
  expect(ports[3]).toBe(ports[0])
})

test.skipIf(!gunicorn || !nginx)("nginx's gzip and charset are read, and a worker's death is no success", async () => {
  const upstream = await startGunicorn()
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`)
  const { url } = await startProgram(nginx, (port, directory) => ({
    files: {
      'report.txt.gz': gzipSync(Buffer.from('Grüße', 'latin1')),
      'nginx.conf': `daemon off; master_process off; pid pid; events {}
        http { access_log off; ${temporary.join(' ')}
          server { listen 127.0.0.1:${port};
            location /report.txt { root ${directory}; gzip_static always; charset iso-8859-1; }
            location / { proxy_pass ${upstream.url}; proxy_http_version 1.1; proxy_buffering off; } } }`,
    },
    args: ['-p', directory, '-c', 'nginx.conf', '-e', 'stderr'],
  }))
  const { send } = startSender()
  expect.soft(await send(`${url}/report.txt`, { method: 'GET' })).toMatchObject({ kind: 'success', output: 'Grüße' })
  expect(await send(`${url}/die`)).toMatchObject({ kind: 'unknown' })
})
