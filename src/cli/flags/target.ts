import { CliError } from '../errors.ts'
import type { Secrets, TargetSpec } from '../jobs-file/schema.ts'
import { type Flag, targetFlags } from './derived.ts'
import { type JobFlags, unsetNames } from './types.ts'

const ALL_FLAGS = [...new Map(targetFlags.flatMap(({ flags }) => flags).map((flag) => [flag.name, flag])).values()]

export const TARGET_ADVICE = `Say what to run, with one of ${targetFlags.map(({ chooser }) => `--${chooser.name}`).join(', ')}.`

/** The target that the flags make of `current`, or undefined if they say nothing about it. */
export function targetFrom(flags: JobFlags, current: TargetSpec = {}): TargetSpec | undefined {
  const isUnset = (name: string) => flags.unset?.includes(name) === true
  const used = ALL_FLAGS.filter(
    ({ name, key }) => flags[key] !== undefined || isUnset(name) || unsetNames(flags, name).length > 0,
  )
  if (used.length === 0) return undefined
  const kind =
    targetFlags.find(({ chooser }) => flags[chooser.key] !== undefined) ?? targetFlags.find(({ name }) => current[name])
  if (!kind) throw new CliError(TARGET_ADVICE)

  const target = { ...current[kind.name] }
  for (const { name } of used) {
    const flag = kind.flags.find((each) => each.name === name)
    if (!flag) throw new CliError(`--${name} does not go with a target of the kind "${kind.name}".`)
    const { fileName, secret } = flag.field
    target[fileName] = secret ? secretsFrom(flags, flag, target[fileName] as Secrets) : flags[flag.key]
  }
  const missing = kind.flags
    .slice(1)
    .find(({ field }) => field.required && !field.file?.optional && (target[field.fileName] ?? '') === '')
  if (missing) throw new CliError(`--${kind.chooser.name} needs --${missing.name}.`)
  return { [kind.name]: target }
}

function secretsFrom(flags: JobFlags, flag: Flag, current: Secrets = {}): Secrets {
  const isHeader = flag.field.secret === 'header'
  const identity = (name: string) => (isHeader ? name.toLowerCase() : name)
  const secrets = new Map(Object.entries(current).map((entry) => [identity(entry[0]), entry]))
  for (const name of unsetNames(flags, flag.name)) {
    if (!secrets.delete(identity(name))) throw new CliError(`The job has no --${flag.name} named "${name}".`)
  }
  for (const text of (flags[flag.key] ?? []) as string[]) {
    const entry = isHeader ? header(text) : variable(text)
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
