import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { expect, test, vi } from 'vitest'
import { findProgram } from '../../support/programs.ts'
import { startServer } from '../../support/server.ts'
import { connect, times } from '../limits/support.ts'

const [curl, java] = ['curl', 'java'].map(findProgram)
const run = async (program, args) => (await promisify(execFile)(program, args)).stdout
const VIEWER = '{"query":"{ viewer { role } }"}'
const ADMIN = '{"data":{"viewer":{"role":"ADMIN"}}}'

test.skipIf(!curl)('curl --http2 is answered in HTTP/1.1, with and without a body, on one connection', async () => {
  const { url, token } = await startServer()
  const common = ['-s', '--noproxy', '*', '--http2', '-w', ' %{http_code} %{num_connects}\n']
  const post = [...common, '-H', `Authorization: Bearer ${token}`, '-H', 'Content-Type: application/json']
  const requests = [
    [...common, `${url}/healthz`],
    [...post, '-d', VIEWER, `${url}/graphql`],
    [...post, '-H', 'Transfer-Encoding: chunked', '-d', VIEWER + ' '.repeat(100_000), `${url}/graphql`],
    [...common, `${url}/healthz`],
  ]
  const output = await run(curl, requests.flatMap((request) => ['--next', ...request]).slice(1))
  expect(output).toBe(`ok\n 200 1\n${ADMIN} 200 0\n${ADMIN} 200 0\nok\n 200 0\n`)
})

test.skipIf(!java)(
  "Java's default client is answered, and its WebSocket signs in with a header",
  { tags: 'long' },
  async () => {
    const { url, token } = await startServer()
    const output = await run(java, [fileURLToPath(new URL('DefaultClient.java', import.meta.url)), url, token])
    expect(output.trim().split('\n')).toEqual([
      '200 ok',
      ...times(2, () => `200 ${ADMIN}`),
      `{"id":"1","type":"next","payload":${ADMIN}}`,
    ])
  },
)

test('a WebSocket takes its token from the parameters, or else from a bearer header', async () => {
  const server = await startServer()
  const viewer = await server.principal('VIEWER')
  async function outcome(token, authorization) {
    const { greeting, subscribe, next } = await connect(server, token, { headers: { authorization } })
    if (greeting.code) return greeting.code
    subscribe(1, VIEWER)
    const { data, errors } = (await next()).payload
    return data?.viewer.role ?? errors[0].extensions.code
  }
  expect(await outcome('', `Bearer ${server.token}`)).toBe('ADMIN')
  expect(await outcome(viewer.token, `Bearer ${server.token}`)).toBe('VIEWER')
  expect(await outcome('', 'Bearer wrong')).toBe(4403)
  expect(await outcome('', 'Basic Zm9yOnByb3h5')).toBe('UNAUTHENTICATED')
})

test.each(['ping', 'pong'])('without a token, a %s between fragments does not lift the 32 KiB', async (control) => {
  const { socket, next } = await connect(await startServer(), '')
  const answer = next()
  for (let fragment = 0; fragment < 3; fragment++) {
    socket.send('x'.repeat(12_000), { fin: false })
    socket[control]()
    socket.ping('read')
    await Promise.race([answer, once(socket, 'pong')])
  }
  socket.close(1000)
  expect(await answer).toMatchObject({ code: 1009, reason: expect.stringContaining('32 KiB') })
})

test('a WebSocket that does not sign in is closed, and no other', { tags: 'long' }, async () => {
  const server = await startServer()
  const member = await connect(server)
  // The check of this token outlasts the stranger's time, as with a slow database.
  const { authenticator } = server.app.api
  const authenticate = authenticator.authenticate.bind(authenticator)
  let answer = () => {}
  const check = vi.spyOn(authenticator, 'authenticate').mockImplementationOnce(async (...given) => {
    await new Promise((resolve) => (answer = resolve))
    return authenticate(...given)
  })
  const waiting = connect(server)
  await expect.poll(() => check.mock.calls.length).toBe(1)
  const stranger = await connect(server, '')
  expect(await stranger.next()).toMatchObject({ code: 4408, reason: expect.stringContaining('token') })
  answer()
  expect((await waiting).greeting).toMatchObject({ type: 'connection_ack' })
  member.subscribe(1, VIEWER)
  expect((await member.next()).payload).toEqual(JSON.parse(ADMIN))
})
