import type { Context } from '../context.ts'
import { CliError } from '../errors.ts'
import type { PrincipalFragment, Role, TargetKind } from '../generated/graphql.ts'
import { table } from '../output/table.ts'
import { bold, dim, type Line, red, shellWord } from '../output/text.ts'
import { when } from '../output/time.ts'
import { collect } from '../paging.ts'

interface Settings {
  maxLiveJobs?: number
  maxFiresPerHour?: number
  allow?: TargetKind[]
  shared?: boolean
}

/** A tenant sees the shared agents too, but their tokens are the service's. */
async function ownPrincipals(
  { client, terminal, tenant }: Context,
  filter: { name?: string; includeRevoked?: boolean },
) {
  const found = await collect(terminal, (range) => client.principals({ ...filter, includeTenants: false, ...range }))
  return found.filter(({ shared }) => !(tenant && shared))
}

export async function list(context: Context, { all }: { all?: boolean }) {
  const { terminal } = context
  const principals = await ownPrincipals(context, { includeRevoked: all })
  terminal.report(principals, () => principalTable(principals, terminal.width))
}

export async function create(context: Context, name: string, { allow, ...settings }: Settings & { role: Role }) {
  if ((await ownPrincipals(context, { name })).length > 0) {
    throw new CliError(`"${name}" has a token already.`, `For a new one: cronfire token rotate ${shellWord(name)}`)
  }
  showToken(context, await context.client.createPrincipal({ name, ...settings, allowedTargets: allow }))
}

export async function edit(context: Context, reference: string, { allow, ...settings }: Settings & { role?: Role }) {
  const { id } = await findPrincipal(context, reference)
  const { principal } = await context.client.updatePrincipal({ id, ...settings, allowedTargets: allow })
  context.terminal.report(principal, () => principalTable(principal ? [principal] : [], context.terminal.width))
}

export async function rotate(context: Context, reference: string) {
  const { id } = await findPrincipal(context, reference)
  showToken(context, await context.client.rotateToken({ id }))
}

export async function revoke(context: Context, reference: string, { yes }: { yes?: boolean }) {
  const { client, terminal } = context
  const { id, name, role } = await findPrincipal(context, reference)
  if (!yes) {
    if (!terminal.canAsk) throw new CliError(`Nothing was changed. To revoke ${name} for good, add --yes.`)
    const effect = role === 'AGENT' ? ' Its jobs, and those that target it, will be skipped.' : ''
    if (!(await terminal.confirm(`Revoke ${name} for good?${effect}`))) throw new CliError('Nothing was changed.')
  }
  const { principal } = await client.revokePrincipal({ id })
  terminal.report(principal, () => [['Revoked ', bold(name)]])
}

async function findPrincipal(context: Context, reference: string): Promise<{ id: string; name: string; role?: Role }> {
  const [principal, namesake] = await ownPrincipals(context, { name: reference })
  if (namesake) throw new CliError(`Several are named "${reference}".`, 'Give an id from "cronfire token list".')
  if (principal) return principal
  if (reference.startsWith('usr_')) return { id: reference, name: reference }
  throw new CliError(`No token has the name "${reference}".`, '"cronfire token list" shows them.')
}

/** The token alone goes to stdout, so that `$(…)` catches it. */
function showToken(
  { terminal }: Context,
  { principal, token }: { principal?: PrincipalFragment | null; token?: string | null },
) {
  terminal.note(`The token of ${principal?.name} (${principal?.role}). It is shown only this once:`)
  terminal.report({ principal, token }, () => [token ?? ''])
}

function principalTable(principals: PrincipalFragment[], width: number): Line[] {
  const limits = ({ role, maxLiveJobs, maxFiresPerHour, allowedTargets, shared }: PrincipalFragment) => {
    const quotas = [
      shared && 'shared',
      maxLiveJobs != null && `${maxLiveJobs} jobs`,
      maxFiresPerHour != null && `${maxFiresPerHour} fires/h`,
    ]
    return role === 'AGENT' ? [...quotas, ...allowedTargets].filter(Boolean).join(', ').toLowerCase() : dim('-')
  }
  return table(
    principals,
    [
      { title: 'NAME', cell: ({ name }) => name, whenNarrow: 'cut' },
      { title: 'ROLE', cell: ({ role, revokedAt }) => (revokedAt ? red('REVOKED') : role) },
      { title: 'LIMITS', cell: limits, whenNarrow: 'cut' },
      { title: 'CREATED', cell: ({ createdAt }) => when(createdAt), whenNarrow: 'drop' },
      { title: 'ID', cell: ({ id }) => dim(id) },
    ],
    width,
  )
}
