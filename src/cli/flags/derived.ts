// The options of `add` and `edit` that follow from the specification. `--help` loads this, so it must stay light.
import { spec } from '../../client/definition.ts'
import { inOrder } from '../../client/in-order.ts'
import type { Field } from '../../spec/index.ts'

export interface Flag {
  /** Without the dashes, such as `max-runs`. */
  name: string
  /** Its key among the parsed options, such as `maxRuns`. */
  key: string
  usage: string
  help: string
  field: Field
}

const dashed = (name: string) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)

function placeholderOf({ type, unit, choice }: Field): string {
  if (unit) return 'duration'
  if (choice) return Object.keys(choice.values).join('|').toLowerCase().replaceAll('_', '-')
  return type === 'boolean' ? 'yes|no' : type === 'prose' ? 'text' : type
}

function flagOf(field: Field, ownName: string, ownHelp: string): Flag {
  const [usage, help] = field.flag ?? [`--${dashed(ownName)} <${placeholderOf(field)}>`, ownHelp.toLowerCase()]
  const name = usage.slice(2, usage.indexOf(' '))
  return { name, key: name.replace(/-(.)/g, (_, letter) => letter.toUpperCase()), usage, help, field }
}

/** For each kind of target, the flag that chooses it, and all that go with it. */
export const targetFlags = inOrder(spec.targets, ['command']).map((kind) => {
  const { name, label, fields, mainField } = kind
  const [main, ...others] = inOrder(fields, mainField ? [mainField] : [])
  if (!main) throw new Error(`A ${name} target needs a field`)
  const chooser = flagOf(main, name, `${label}: ${main.label}`)
  const rest = others.map((field) => flagOf(field, `${name}-${field.name}`, `${label}: ${field.label}`))
  return { name, chooser, flags: [chooser, ...rest] }
})

/** The flags that choose no kind. Kinds may share one. */
export const targetDetailFlags = inOrder(
  [...new Map(targetFlags.flatMap(({ flags }) => flags.slice(1)).map((flag) => [flag.name, flag])).values()],
  ['agent', 'env', 'stdin', 'method', 'header', 'timeout', 'payload', 'input'],
)

const hasOwnFlag = ({ flag, type }: Field) => flag !== undefined || type !== 'integer'

export const policyFlags = inOrder(spec.policy.filter(hasOwnFlag), ['overlap']).map((field) =>
  flagOf(field, field.name, field.label),
)

/** What `--policy` sets. */
export const policyNumbers = spec.policy.filter((field) => !hasOwnFlag(field)).map(({ name }) => name)
