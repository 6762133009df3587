import { expect, onTestFinished, test } from 'vitest'
import { createClient } from '../../../src/client/index.ts'
import { HOUR, until } from '../../support/api.ts'
import { codesOf } from '../../support/jobs.ts'
import { startServer } from '../../support/server.ts'
import { signIn } from '../../support/tenants.ts'

const JOB_EVENTS = 'subscription($after: String) { cronJobChanged(after: $after) { cronJob { id } } }'
const codeOf = async (api) => (await api.raw('{ viewer { id } }')).errors?.[0].extensions.code

async function following(api) {
  const feed = api.subscribe(JOB_EVENTS, { after: await api.eventCursor() })
  await api.createJob()
  await until(() => feed.events[0])
  return feed
}

test('sign-ins at once share a tenant and a principal, and expiry and revocation end their subscriptions', async () => {
  const server = await startServer()
  const [short, long] = await Promise.all([
    signIn(server, 'alice'),
    signIn(server, ' alice ', 'EDITOR', { expiresInSeconds: 86_400 }),
  ])
  expect(short.id).toBe(long.id)
  const [first, second] = [await following(short), await following(long)]
  await server.advance(HOUR)
  expect(await until(() => first.errors[0])).toMatchObject({ message: 'This token has expired.' })
  expect([await codeOf(short), await codeOf(long), second.errors]).toEqual(['UNAUTHENTICATED', undefined, []])

  await server.mutate('revokePrincipal', { id: long.id })
  expect(await until(() => second.errors[0])).toMatchObject({ extensions: { code: 'UNAUTHENTICATED' } })
  const again = await signIn(server, 'alice')
  expect([await codeOf(long), again.id === long.id]).toEqual(['UNAUTHENTICATED', false])
  await server.mutate('rotateToken', { id: again.id })
  expect(await codeOf(again)).toBe('UNAUTHENTICATED')

  for (const [name, input, field, api = server] of [
    ['issueToken', { tenant: 'new', role: 'ADMIN' }, 'role'],
    ['issueToken', { tenant: ' ', role: 'AGENT' }, 'tenant'],
    ['issueToken', { tenant: 'new', role: 'AGENT', expiresInSeconds: 0 }, 'expiresInSeconds'],
    ['saveTenant', { key: 'müller' }, 'key'],
    ['saveTenant', { key: 'new', allowedTargets: ['COMMAND'] }, 'allowedTargets'],
    ['updatePrincipal', { id: again.id, role: 'ADMIN' }, 'role'],
    ['createPrincipal', { name: 'x', role: 'EDITOR', shared: true }, 'shared'],
    ['createPrincipal', { name: 'x', role: 'ADMIN' }, 'role', server.inTenant('alice')],
    ['createPrincipal', { name: 'x', role: 'AGENT', shared: true }, 'shared', server.inTenant('alice')],
  ]) {
    const [error] = (await api.attempt(name, input)).userErrors
    expect([error.code, error.field[1]]).toEqual(['INVALID_INPUT', field])
  }
  expect(await server.query('{ tenants { totalCount } }')).toEqual({ tenants: { totalCount: 1 } })
})

test('a repeated createPrincipal gives the same principal and token, though no token is stored', async () => {
  const server = await startServer()
  const input = { name: 'pool', role: 'AGENT', idempotencyKey: 'once' }
  const create = () => server.mutate('createPrincipal', input, 'token principal { id }')
  const [first, second] = await Promise.all([create(), create()])
  expect([second, await codeOf(server.as(first.token))]).toEqual([first, undefined])
  expect(JSON.stringify(await server.sql('SELECT * FROM "IdempotencyKey", "Principal"'))).not.toContain(first.token)
  expect(codesOf(await server.attempt('createPrincipal', { ...input, name: 'other' }))).toEqual([
    'IDEMPOTENCY_CONFLICT',
  ])
  await server.mutate('rotateToken', { id: first.principal.id })
  expect(await create()).toMatchObject({ token: null, principal: first.principal })
})

test('all the tokens of a tenant share one rate', async () => {
  const server = await startServer()
  const [editor, agent, bob] = [
    await signIn(server, 'a'),
    await signIn(server, 'a', 'AGENT'),
    await signIn(server, 'b'),
  ]
  await server.restart({ requestsPerSecond: 1 })
  const codes = await Promise.all([editor, agent].flatMap((api) => Array.from({ length: 5 }, () => codeOf(api))))
  expect([codes.includes('RATE_LIMITED'), await codeOf(bob)]).toEqual([true, undefined])
})

test('the typed client renews its token in requests and subscriptions, and acts inside a tenant', async () => {
  const server = await startServer()
  const backend = createClient({ url: server.url, token: server.token })
  let issued = 0
  async function token() {
    issued++
    return (await backend.issueToken({ tenant: 'alice', role: 'EDITOR' })).token
  }
  const alice = createClient({ url: server.url, token })
  const [after] = await Promise.all([alice.eventCursor(), alice.viewer()])
  const stop = new AbortController()
  onTestFinished(() => stop.abort())
  const events = alice.cronJobChanged({ after }, { signal: stop.signal })
  const inside = createClient({ url: server.url, token: server.token, tenant: 'alice' })
  const insideEvents = inside.cronJobChanged({ after }, { signal: stop.signal })
  await server.createJob({ name: 'not hers' })
  await server.inTenant('alice').createJob({ name: 'before', enabled: false })
  for (const feed of [events, insideEvents]) expect((await feed.next()).value.cronJob.name).toBe('before')
  expect([issued, (await inside.cronJobs()).totalCount]).toEqual([1, 1])

  await server.advance(HOUR)
  const next = events.next()
  await until(() => issued === 2)
  await server.inTenant('alice').createJob({ name: 'after', enabled: false })
  expect((await next).value.cronJob.name).toBe('after')
  await server.advance(HOUR)
  await Promise.all([alice.viewer(), alice.viewer()])
  expect(issued).toBe(3)

  await expect(createClient({ url: server.url, token: () => 'wrong' }).viewer()).rejects.toMatchObject({
    code: 'UNAUTHENTICATED',
  })
  expect(() => createClient({ url: server.url, token: 'x', tenant: '' })).toThrow('The tenant is missing')
})
