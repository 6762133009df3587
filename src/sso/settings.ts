import { z } from 'zod'
import type { RoleRule } from '../domain/access/claims.ts'
import type { Role } from '../domain/model.ts'

const text = z.string().trim().min(1, 'is empty')

const list = (separator: RegExp) =>
  z
    .union([z.array(z.string()), z.string().transform((given) => given.split(separator))])
    .transform((items) => items.map((item) => item.trim()).filter(Boolean))

/** The last `=` divides, since a group's name may hold one. */
function roleRules(...roles: Role[]) {
  const form = new RegExp(`^(.*\\S)\\s*=\\s*(${roles.join('|')})$`, 'i')
  const ruleOf = (item: string, context: z.RefinementCtx): RoleRule => {
    const [, value = '', role = ''] = form.exec(item) ?? []
    if (!role) context.addIssue(`has a bad entry: ${item} is not VALUE=${roles.join('|').toLowerCase()}`)
    return { value, role: role.toUpperCase() as Role }
  }
  return list(/,/)
    .transform((items, context) => items.map((item) => ruleOf(item, context)))
    .default([])
}

const isSafeIssuer = (url: string) =>
  URL.canParse(url) && /^(https:\/\/|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$))/i.test(url)

export const ssoSettings = {
  oidcIssuer: text
    .refine(isSafeIssuer, 'must be an https:// address, or an http:// one on this machine')
    .optional()
    .describe('The OpenID Connect issuer through which people sign in'),
  oidcClientId: text.optional().describe("The dashboard's client id at the issuer"),
  oidcClientSecret: text.optional().describe("That client's secret, unless it is a public client"),
  oidcScopes: list(/[,\s]/).default(['profile', 'email']).describe('The scopes to ask for, besides openid'),
  oidcAudiences: list(/,/).default([]).describe('The audiences whose tokens the API takes, besides the client id'),
  oidcRoleClaim: text.default('groups').describe('The claim whose values give roles'),
  oidcRoles: roleRules('ADMIN', 'EDITOR', 'VIEWER').describe('Values and their roles, such as ops=admin,staff=viewer'),
  oidcTenantClaim: text.optional().describe("The claim that holds the key of a person's tenant"),
  oidcTenantRoles: roleRules('EDITOR', 'VIEWER').describe('Values and their roles inside that tenant'),
}

/** Settings that would let nobody in, or everybody into every tenant. */
export function checkSsoSettings(given: z.output<z.ZodObject<typeof ssoSettings>>, context: z.RefinementCtx): void {
  const flaw = (name: keyof typeof given, message: string) =>
    context.addIssue({ code: 'custom', path: [name], message })
  const hasRules = given.oidcRoles.length + given.oidcTenantRoles.length > 0
  if (!given.oidcIssuer) {
    if (given.oidcClientId || hasRules) flaw('oidcIssuer', 'is needed with the other OIDC settings')
    return
  }
  if (!given.oidcClientId) flaw('oidcClientId', 'is needed with an issuer')
  if (!hasRules) flaw('oidcRoles', 'is needed with an issuer, or nobody could sign in')
  if (given.oidcTenantRoles.length > 0 && !given.oidcTenantClaim)
    flaw('oidcTenantClaim', "is needed with tenants' roles")
  if (given.oidcTenantClaim && given.oidcTenantRoles.length === 0)
    flaw('oidcTenantRoles', 'is needed with a tenant claim')
  if (given.oidcTenantClaim && given.oidcRoles.some(({ value }) => value === '*'))
    flaw('oidcRoles', "cannot have * with a tenant claim: every tenant's people would see all tenants")
  const twice = given.oidcRoles.find(({ value }) => given.oidcTenantRoles.some((rule) => rule.value === value))
  if (twice) flaw('oidcRoles', `cannot have ${twice.value}, a tenants' role: its holders would see all tenants`)
}
