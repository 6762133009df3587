import { CliError } from '../errors.ts'
import type { PolicyInput } from '../generated/graphql.ts'
import { POLICY_FIELDS } from '../jobs-file/schema.ts'
import { type JobFlags, unsetNames } from './types.ts'

const OWN_FLAGS = { overlap: 'overlap', missed: 'missed', jitter: 'jitterSeconds' } as const
const NUMERIC_FIELDS = POLICY_FIELDS.filter((field) => !(field in OWN_FLAGS))

/** Only the fields that the flags name. Null goes back to the default. */
export function policyFrom(flags: JobFlags): PolicyInput | undefined {
  const policy: Record<string, unknown> = {}
  for (const [flag, field] of Object.entries(OWN_FLAGS)) {
    const value = flags.unset?.includes(flag) ? null : flags[flag as keyof typeof OWN_FLAGS]
    if (value !== undefined) policy[field] = value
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
  const field = NUMERIC_FIELDS.find((each) => each.toLowerCase() === name.toLowerCase().replaceAll('-', ''))
  if (!field) throw new CliError(`--policy has no field "${name}".`, `Choose from ${NUMERIC_FIELDS.join(', ')}.`)
  return field
}
