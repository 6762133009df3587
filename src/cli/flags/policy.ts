import { CliError } from '../errors.ts'
import type { PolicyInput } from '../generated/graphql.ts'
import { policyFlags, policyNumbers } from './derived.ts'
import { type JobFlags, unsetNames } from './types.ts'

/** Only the fields that the flags name. Null goes back to the default. */
export function policyFrom(flags: JobFlags): PolicyInput | undefined {
  const policy: Record<string, unknown> = {}
  for (const { name, key, field } of policyFlags) {
    const value = flags.unset?.includes(name) ? null : flags[key]
    if (value !== undefined) policy[field.name] = value
  }
  for (const name of unsetNames(flags, 'policy')) policy[numericField(name)] = null
  for (const setting of flags.policy ?? []) {
    const [name = '', value = ''] = setting.split(/=(.*)/s).map((part) => part.trim())
    const field = numericField(name)
    if (!/^\d{1,9}$/.test(value)) throw new CliError(`Write --policy ${field}=NUMBER.`)
    policy[field] = Number(value)
  }
  return Object.keys(policy).length > 0 ? policy : undefined
}

function numericField(name: string): string {
  const field = policyNumbers.find((each) => each.toLowerCase() === name.toLowerCase().replaceAll('-', ''))
  if (!field) throw new CliError(`--policy has no field "${name}".`, `Choose from ${policyNumbers.join(', ')}.`)
  return field
}
