import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { promisify } from 'node:util'
import { buildSchema } from 'graphql'
import { describe, expect, it, onTestFinished } from 'vitest'
import { createClient } from '../../src/client/index.ts'

/** Stands for whatever may answer in the server's place: a proxy, or another program. */
async function answering(...replies) {
  const requests = []
  const server = createServer((request, response) => {
    const reply = replies[Math.min(requests.length, replies.length - 1)]
    requests.push(request)
    if (reply) response.writeHead(reply.status, reply.headers).end(reply.body)
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const close = () => server.close().closeAllConnections()
  onTestFinished(close)
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close }
}

const ok = { status: 200, body: '{"data":{"eventCursor":"7"}}' }

describe('the client', () => {
  it('has a method for every root field of the schema', () => {
    const schema = buildSchema(readFileSync('schema.graphql', 'utf8'))
    const roots = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()]
    const fields = roots.flatMap((type) => Object.keys(type.getFields()))
    const client = createClient({ url: 'http://127.0.0.1', token: 't' })
    expect(Object.keys(client).sort()).toEqual([...fields, 'request', 'subscribe'].sort())
  })

  it.each([
    ['', '/graphql'],
    ['/', '/graphql'],
    ['/graphql', '/graphql'],
    ['/graphql/', '/graphql'],
    ['/cron', '/cron/graphql'],
  ])('given the path "%s", posts to %s', async (given, path) => {
    const { url, requests } = await answering(ok)
    expect(await createClient({ url: url + given, token: ' t\r\n' }).eventCursor()).toBe('7')
    expect(requests[0]).toMatchObject({ url: path, headers: { authorization: 'Bearer t' } })
  })

  it.each([
    [{ url: 'localhost:4000', token: 't' }, 'The url must look like'],
    [{ token: 't' }, 'The url must look like'],
    [{ url: 'http://127.0.0.1' }, 'The token is missing'],
    [{ url: 'http://127.0.0.1', token: 'a\nb' }, 'one line'],
  ])('refuses the options %j', (options, message) => {
    expect(() => createClient(options)).toThrow(message)
  })

  it('tries again after a 429', async () => {
    const { url, requests } = await answering({ status: 429 }, { status: 429 }, ok)
    expect(await createClient({ url, token: 't' }).eventCursor()).toBe('7')
    expect(requests).toHaveLength(3)
  })

  it.each([
    ['RATE_LIMITED', { status: 429, headers: { 'retry-after': '3600' } }],
    ['UNAVAILABLE', { status: 502, body: 'Bad Gateway' }],
    ['BAD_RESPONSE', { status: 200, body: '<html>' }],
    ['BAD_RESPONSE', { status: 403, body: '{}' }],
    ['UNREACHABLE', { status: 404 }],
  ])('fails as %s, without a second try, on %j', async (code, reply) => {
    const { url, requests } = await answering(reply)
    await expect(createClient({ url, token: 't' }).eventCursor()).rejects.toMatchObject({ code })
    expect(requests).toHaveLength(1)
  })

  it('names the address that it cannot reach', async () => {
    const { url, close } = await answering(ok)
    close()
    await expect(createClient({ url, token: 't' }).viewer()).rejects.toMatchObject({
      code: 'UNREACHABLE',
      message: expect.stringContaining(`Cannot reach cronfire at ${url}: connect ECONNREFUSED`),
    })
  })

  it('gives up on a server that never answers', async () => {
    const { url } = await answering(undefined)
    await expect(createClient({ url, token: 't', timeoutSeconds: 0.05 }).viewer()).rejects.toThrow('no reply within')
  })

  it('connects again when a WebSocket gets no answer', async () => {
    const { url, requests } = await answering(ok, undefined)
    const stop = new AbortController()
    const causes = []
    const onRetry = ({ message }) => causes.push(message) === 2 && stop.abort()
    const client = createClient({ url, token: 't', timeoutSeconds: 0.5 })
    expect(await client.cronJobChanged({}, { signal: stop.signal, onRetry }).next()).toMatchObject({ done: true })
    expect(causes).toEqual([expect.stringContaining('no reply within'), expect.stringContaining('no reply within')])
    expect(requests[1].headers.upgrade).toBe('websocket')
  })

  it('imports nothing but its own files and those of Node', async () => {
    const hooks = `export async function resolve(specifier, context, next) {
      const resolved = await next(specifier, context)
      if (!/^node:|\\/dist\\/(client\\/|shipping\\/|json.js$)/.test(resolved.url)) throw new Error('It loads ' + resolved.url)
      return resolved
    }`
    const program = `import { register } from 'node:module'
      register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hooks)}`)})
      console.log(typeof (await import('cronfire/client')).startAgent)`
    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program])
    expect(stdout).toBe('function\n')
  })
})
