import { CliError } from '../errors.ts'
import type { Secrets, TargetSpec } from '../jobs-file/schema.ts'
import { type JobFlags, unsetNames } from './types.ts'

type Kind = keyof TargetSpec
type Flag = keyof JobFlags

/** For each kind of target, the field that each flag sets. The first flag chooses the kind. */
const FIELDS: Record<Kind, Partial<Record<Flag, string>>> = {
  command: { command: 'command', agent: 'agent', stdin: 'stdin', env: 'env', timeout: 'timeoutSeconds' },
  webhook: { webhook: 'url', method: 'method', header: 'headers', payload: 'payload', timeout: 'timeoutSeconds' },
  message: { message: 'text', conversation: 'conversationId' },
  agent: { prompt: 'message', agent: 'agent', payload: 'payload' },
  action: { action: 'name', input: 'input' },
  workflow: { workflow: 'name', input: 'input' },
}
const KINDS = Object.keys(FIELDS) as Kind[]
const flagsOf = (kind: Kind) => Object.keys(FIELDS[kind]) as [Flag, ...Flag[]]
const ALL_FLAGS = [...new Set(KINDS.flatMap(flagsOf))]

export const TARGET_ADVICE = `Say what to run, with one of ${KINDS.map((kind) => `--${flagsOf(kind)[0]}`).join(', ')}.`

/** The target that the flags make of `current`, or undefined if they say nothing about it. */
export function targetFrom(flags: JobFlags, current: TargetSpec = {}): TargetSpec | undefined {
  const isUnset = (flag: Flag) => flags.unset?.includes(flag) === true
  const used = ALL_FLAGS.filter(
    (flag) => flags[flag] !== undefined || isUnset(flag) || unsetNames(flags, flag).length > 0,
  )
  if (used.length === 0) return undefined
  const kind = KINDS.find((each) => flags[flagsOf(each)[0]] !== undefined) ?? KINDS.find((each) => current[each])
  if (!kind) throw new CliError(TARGET_ADVICE)

  const target: Record<string, unknown> = { ...current[kind] }
  for (const flag of used) {
    const field = FIELDS[kind][flag]
    if (!field) throw new CliError(`--${flag} does not go with a target of the kind "${kind}".`)
    if (isUnset(flag)) delete target[field]
    if (flag === 'env' || flag === 'header') target[field] = secretsFrom(flags, flag, target[field] as Secrets)
    else target[field] = flags[flag]
  }
  if (kind === 'message' && !target.conversationId) throw new CliError('--message needs --conversation.')
  if (kind === 'agent' && !target.agent) throw new CliError('--prompt needs --agent.')
  return { [kind]: target }
}

function secretsFrom(flags: JobFlags, flag: 'env' | 'header', current: Secrets = {}): Secrets {
  const identity = (name: string) => (flag === 'header' ? name.toLowerCase() : name)
  const secrets = new Map(Object.entries(current).map((entry) => [identity(entry[0]), entry]))
  for (const name of unsetNames(flags, flag)) {
    if (!secrets.delete(identity(name))) throw new CliError(`The job has no --${flag} named "${name}".`)
  }
  for (const text of flags[flag] ?? []) {
    const entry = flag === 'env' ? variable(text) : header(text)
    secrets.set(identity(entry[0]), entry)
  }
  return Object.fromEntries(secrets.values())
}

function variable(text: string): [string, Secrets[string]] {
  const [name = '', ...value] = text.split('=')
  return [name, value.length > 0 ? value.join('=') : { fromEnv: name }]
}

function header(text: string): [string, string] {
  const [, name, value = ''] = /^\s*([^\s:]+)\s*:(.*)$/s.exec(text) ?? []
  // The text is not quoted, as it may be a secret.
  if (!name) throw new CliError("Write a header as --header 'Name: value'.")
  return [name, value.trim()]
}
