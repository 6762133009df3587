import type { Role } from '../model.ts'

/** A value of the role claim, or `*` for anyone, and the role that it gives. */
export type RoleRule = { value: string; role: Role }

export interface ClaimRules {
  oidcRoleClaim: string
  oidcRoles: RoleRule[]
  oidcTenantClaim?: string
  oidcTenantRoles: RoleRule[]
}

export interface Standing {
  role: Role
  /** Null for a person of the service. */
  tenantKey: string | null
}

type Claims = Record<string, unknown>

const STRONGEST_FIRST: Role[] = ['ADMIN', 'EDITOR', 'VIEWER']

/** A name with dots is a claim's own, as `https://example.com/roles` is, or else a path, as `realm_access.roles` is. */
function valuesOf(claims: Claims, name: string): string[] {
  // With some issuers, people type their own address.
  if (name === 'email' && String(claims.email_verified) !== 'true') return []
  const value = claims[name] ?? name.split('.').reduce<unknown>((outer, key) => (outer as Claims)?.[key], claims)
  return [value].flat().flatMap((item) => (['string', 'number'].includes(typeof item) ? String(item) : []))
}

/** What a token's claims make of its holder. Undefined if no rule maps them. */
export function standingOf(claims: Claims, rules: ClaimRules): Standing | undefined {
  const held = ['*', ...valuesOf(claims, rules.oidcRoleClaim)]
  const strongest = (given: RoleRule[]) =>
    STRONGEST_FIRST.find((role) => given.some((rule) => rule.role === role && held.includes(rule.value)))
  const serviceRole = strongest(rules.oidcRoles)
  if (serviceRole) return { role: serviceRole, tenantKey: null }
  const role = strongest(rules.oidcTenantRoles)
  const [tenantKey, another] = rules.oidcTenantClaim ? valuesOf(claims, rules.oidcTenantClaim) : []
  return role && tenantKey && another === undefined ? { role, tenantKey } : undefined
}

/** For people to read. It is the subject that tells people apart. */
export function nameOf(claims: Claims): string {
  // A name grants nothing, so an address will do unless the issuer doubts it.
  const trusting = { email_verified: true, ...claims }
  const names = ['email', 'preferred_username', 'name', 'sub'].flatMap((name) => valuesOf(trusting, name))
  const printable = names.map((name) => name.replace(/[\p{Cc}\p{Cs}]/gu, ' ').trim())
  return [...(printable.find(Boolean) ?? 'Unnamed')].slice(0, 100).join('')
}
