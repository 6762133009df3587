import { expect, test } from 'vitest'
import { parseSettings } from '../../src/config.ts'
import { nameOf, standingOf } from '../../src/domain/access/claims.ts'

const base = { oidcIssuer: 'https://id.example', oidcClientId: 'c', oidcRoles: ' staff = Viewer, ops=admin,' }
const tenants = { oidcTenantClaim: 'org.id', oidcTenantRoles: '*=viewer,owner=editor' }

test.each([
  [{}, { groups: ['staff', 'ops'] }, ['ADMIN', null]],
  [{}, { groups: 'staff' }, ['VIEWER', null]],
  [{}, { groups: ['Ops', { ops: true }, null] }, undefined],
  [{}, {}, undefined],
  [{ oidcRoles: '*=viewer' }, {}, ['VIEWER', null]],
  [{ oidcRoles: 'cn=ops=editor' }, { groups: ['cn=ops'] }, ['EDITOR', null]],
  [{ oidcRoleClaim: 'realm_access.roles' }, { realm_access: { roles: ['ops'] } }, ['ADMIN', null]],
  [{ oidcRoleClaim: 'https://a.example/roles' }, { 'https://a.example/roles': ['ops'] }, ['ADMIN', null]],
  [{ oidcRoleClaim: 'email' }, { email: 'ops', email_verified: true }, ['ADMIN', null]],
  [{ oidcRoleClaim: 'email' }, { email: 'ops' }, undefined],
  [{ oidcRoleClaim: 'email' }, { email: 'ops', email_verified: false }, undefined],
  [tenants, { org: { id: 7 } }, ['VIEWER', '7']],
  [tenants, { org: { id: ['a'] }, groups: ['owner'] }, ['EDITOR', 'a']],
  [tenants, { org: { id: 'a' }, groups: ['ops'] }, ['ADMIN', null]],
  [tenants, { groups: ['owner'] }, undefined],
  [tenants, { org: { id: '' } }, undefined],
  [tenants, { org: { id: ['a', 'b'] } }, undefined],
])('under %j, the claims %j give %j', (settings, claims, expected) => {
  const standing = standingOf(claims, parseSettings({ ...base, ...settings }))
  expect(standing && [standing.role, standing.tenantKey]).toEqual(expected)
})

test.each([
  [{ oidcIssuer: 'http://id.example' }, 'CRONFIRE_OIDC_ISSUER (--oidc-issuer) must be an https://'],
  [{ oidcIssuer: 'http://localhost.example' }, 'must be an https://'],
  [{ oidcIssuer: undefined }, 'CRONFIRE_OIDC_ISSUER'],
  [{ oidcClientId: undefined }, 'CRONFIRE_OIDC_CLIENT_ID'],
  [{ oidcRoles: '' }, 'nobody could sign in'],
  [{ oidcRoles: 'bots=agent' }, 'bots=agent is not VALUE=admin|editor|viewer'],
  [{ ...tenants, oidcTenantRoles: 'owner=admin' }, 'is not VALUE=editor|viewer'],
  [{ ...tenants, oidcRoles: '*=viewer' }, 'would see all tenants'],
  [{ ...tenants, oidcRoles: 'owner=admin' }, "cannot have owner, a tenants' role"],
  [{ oidcTenantClaim: 'org' }, 'CRONFIRE_OIDC_TENANT_ROLES'],
])('the settings %j are refused', (settings, message) => {
  expect(() => parseSettings({ ...base, ...settings })).toThrow(message)
})

test('a name is the first that can be printed', () => {
  expect(nameOf({ email: ' ', name: 'a\u0000b', sub: 's' })).toBe('a b')
})
