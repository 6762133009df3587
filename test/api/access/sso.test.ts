import { expect, test } from 'vitest'
import { createClient } from '../../../src/client/index.ts'
import { HOUR } from '../../support/api.ts'
import { startIssuer } from '../../support/issuer.ts'
import { startServer } from '../../support/server.ts'
import { untilErased } from '../../support/tenants.ts'

const rules = {
  oidcRoles: 'ops=admin,staff=viewer',
  oidcTenantClaim: 'org',
  oidcTenantRoles: '*=editor',
  oidcAudiences: 'api',
}
const ops = { groups: ['ops'] }

async function start() {
  const issuer = await startIssuer()
  const server = await startServer({ ...issuer.settings, ...rules })
  const clientOf = (token) => createClient({ url: server.url, token })
  const roleOf = (token) =>
    clientOf(token)
      .viewer()
      .then(
        ({ role }) => role,
        ({ code }) => code,
      )
  return { issuer, server, clientOf, roleOf, admin: clientOf(server.token) }
}

/** A subscription that has had an event, and the code with which it will end. */
async function opened(server, client) {
  const events = client.cronJobChanged({ after: await client.eventCursor() })
  await server.createJob({})
  await events.next()
  return { ended: events.next().catch(({ code }) => code) }
}

test("the API takes the issuer's tokens for itself, from those whom a rule maps", async () => {
  const { issuer, server, clientOf, roleOf, admin } = await start()
  const now = Math.floor(Date.now() / 1000)
  const first = await issuer.sign({ ...ops, email: 'ops@example.com' })
  const viewer = await clientOf(first).viewer()
  expect(viewer).toMatchObject({ name: 'ops@example.com', role: 'ADMIN' })
  expect(await clientOf(await issuer.sign({ groups: 'staff', aud: 'api' })).viewer()).toMatchObject({
    id: viewer.id,
    role: 'VIEWER',
  })

  const wrong = [
    { aud: 'other' },
    { iss: 'https://other.example' },
    { exp: now - 5 },
    { exp: undefined },
    { nbf: now + 600 },
  ]
  for (const claims of [...wrong, { sub: undefined }, { groups: ['guests'] }, { events: {} }])
    expect(await roleOf(await issuer.sign({ ...ops, ...claims })), JSON.stringify(claims)).toBe('UNAUTHENTICATED')
  const other = await startIssuer()
  expect(await roleOf(await other.sign({ ...ops, iss: issuer.url }))).toBe('UNAUTHENTICATED')
  expect(await roleOf('eyJ4.x.x')).toBe('UNAUTHENTICATED')

  const twice = await Promise.all(
    [1, 2].map(async (jti) => clientOf(await issuer.sign({ ...ops, sub: 'new', jti })).viewer()),
  )
  expect(twice[0].id).toBe(twice[1].id)
  await expect(admin.rotateToken({ id: viewer.id })).rejects.toThrow('single sign-on')
  await expect(admin.updatePrincipal({ id: viewer.id, role: 'EDITOR' })).rejects.toThrow('single sign-on')
  await expect(clientOf(first).revokePrincipal({ id: (await admin.viewer()).id })).rejects.toThrow('last admin')

  const { ended } = await opened(server, clientOf(first))
  await admin.revokePrincipal({ id: viewer.id })
  expect([await ended, await roleOf(await issuer.sign(ops))]).toEqual(['UNAUTHENTICATED', 'UNAUTHENTICATED'])
  expect(JSON.stringify(server.logs)).not.toContain('eyJ')
})

test("a tenant's person sees that tenant alone, and their token cannot bring it back", async () => {
  const { issuer, server, clientOf, roleOf, admin } = await start()
  const token = await issuer.sign({ org: 'one' })
  expect(await roleOf(token)).toBe('UNAUTHENTICATED')
  await admin.saveTenant({ key: 'one' })
  await server.createJob({})
  expect([await roleOf(token), (await clientOf(token).cronJobs()).totalCount]).toEqual(['EDITOR', 0])
  expect((await clientOf(token).tenant()).key).toBe('one')
  await admin.deleteTenant({ key: 'one' })
  await untilErased(server)
  expect([await roleOf(token), await server.sql('SELECT FROM "Tenant"')]).toEqual(['UNAUTHENTICATED', []])
})

test('an unreachable issuer is an outage, a new key works at once, and expiry ends a subscription', async () => {
  const { issuer, server, clientOf, roleOf } = await start()
  issuer.isDown = true
  const token = await issuer.sign(ops)
  expect([await roleOf(token), await roleOf(server.token)]).toEqual(['UNAVAILABLE', 'ADMIN'])
  issuer.isDown = false
  expect(await roleOf(token)).toBe('ADMIN')

  const ofOldKey = await issuer.sign({ ...ops, jti: 'unused' })
  await issuer.rotateKey()
  issuer.isDown = true
  const rotated = await issuer.sign(ops)
  expect([await roleOf(rotated), await roleOf(await issuer.sign({ ...ops, jti: 'b' }))]).toEqual([
    'UNAVAILABLE',
    'UNAVAILABLE',
  ])
  expect(await roleOf(token)).toBe('ADMIN')
  issuer.isDown = false
  expect([await roleOf(rotated), await roleOf(ofOldKey)]).toEqual(['ADMIN', 'UNAUTHENTICATED'])

  const { ended } = await opened(server, clientOf(rotated))
  await server.advance(2 * HOUR)
  expect([await ended, await roleOf(rotated)]).toEqual(['UNAUTHENTICATED', 'UNAUTHENTICATED'])
})
