import { dim, green, type Line, red, yellow } from '../output/text.ts'
import type { Step } from './plan.ts'
import type { JobSpec } from './schema.ts'
import { toSpec } from './to-spec.ts'

export const needsPause = (step: Step) =>
  step.action !== 'create' && step.job.enabled && step.action !== 'ended' && step.spec.enabled === false

/** What a step changes, field by field. Nothing for one that changes nothing. */
export function describeStep(step: Step): Line[] {
  const { spec } = step
  if (step.action === 'create') {
    const paused = spec.enabled === false ? ', paused' : ''
    return [[green(`+ ${spec.key}`), dim(`  ${shown(spec.schedule)}, ${Object.keys(spec.target)}${paused}`)]]
  }
  if (step.action === 'ended') return [dim(`  ${spec.key} has ended (${step.job.status}), and is not made again`)]

  const before = toSpec(step.job, spec.key)
  const changes = (step.action === 'update' ? step.changedFields : []).map((field): Line => {
    const [was, is] = [before, spec].map((side) => shown(valueAt(side, field)))
    if (was === is) return `    ${field}: ${field === 'labels' ? 'it now belongs to this file' : 'a value changes'}`
    return [`    ${field}: `, red(was ?? ''), ' -> ', green(is ?? '')]
  })
  if (needsPause(step)) changes.push(['    enabled: ', red('true'), ' -> ', green('false')])
  const staysPaused = !step.job.enabled && spec.enabled !== false
  if (changes.length > 0) return [[yellow(`~ ${spec.key}`), dim(staysPaused ? '  (stays paused)' : '')], ...changes]
  return staysPaused ? [dim(`  ${spec.key} is paused, and stays so until it is resumed`)] : []
}

/** By the API's path of a changed field. Of secrets, only the names. */
function valueAt(spec: JobSpec, field: string): unknown {
  const [section = '', name] = field.split('.')
  if (section === 'name') return spec.name ?? spec.key
  if (section !== 'target') return name ? property(property(spec, section), name) : property(spec, section)
  const [kind, target] = Object.entries(spec.target)[0] ?? []
  if (!name) return kind
  const value = property(target, { agentId: 'agent', workflowId: 'name' }[name] ?? name)
  return ['env', 'headers'].includes(name) ? Object.keys(value ?? {}) : value
}

function property(object: unknown, name: string): unknown {
  return Object.entries(object ?? {}).find(([key]) => key === name)?.[1]
}

function shown(value: unknown): string {
  return value === undefined
    ? '(default)'
    : JSON.stringify(value)
        .replace(/([{,])"(\w+)":/g, '$1 $2: ')
        .replace(/^\{ (.*)\}$/, '{ $1 }')
}
