import { stringifyJson } from '../../json.ts'
import type { Context } from '../context.ts'
import { maskUrl, maskUrls } from '../output/mask.ts'
import { dim, green, type Line, red, yellow } from '../output/text.ts'
import { mapWithProgress } from '../paging.ts'
import { disagreement, enabledChange } from './enabled.ts'
import { inWords } from './in-words.ts'
import { fieldAt } from './paths.ts'
import type { Step } from './plan.ts'
import type { JobSpec } from './schema.ts'
import { namesCalendarToBe } from './to-be.ts'
import { toSpec } from './to-spec.ts'

export const enabledChangeOf = (step: Step) =>
  step.action === 'create' || step.action === 'ended' ? undefined : enabledChange(step.job, step.spec)

/** What the steps change, field by field, with each new schedule as the server understands it. */
export async function describeSteps({ client, terminal }: Context, steps: Step[]): Promise<Line[]> {
  const described = await mapWithProgress(terminal, 'Describing', steps, async (step) => {
    const current = step.action === 'create' ? undefined : step.job.id
    const isNew = !current || (step.action === 'update' && step.changedFields.includes('schedule'))
    const { except } = 'input' in step ? step.input : 'patch' in step ? step.patch : {}
    return describeStep(
      step,
      isNew ? `  ${await inWords(client, step.spec.schedule, namesCalendarToBe(except) ? null : except, current)}` : '',
    )
  })
  return described.flat()
}

function describeStep(step: Step, scheduleInWords: string): Line[] {
  const { spec } = step
  if (step.action === 'create') {
    const about = `  ${shown(spec.schedule)}, ${Object.keys(spec.target)}${step.input.enabled ? '' : ', paused'}`
    return [[green(`+ ${spec.key}`), scheduleInWords, dim(about)]]
  }
  if (step.action === 'ended') return [dim(`  ${spec.key} has ended (${step.job.status}), and is not made again`)]

  const before = toSpec(step.job, spec.key)
  // The key that a job gets with its adoption is no news.
  const fields = step.action === 'update' ? step.changedFields.filter((field) => field !== 'dedupeKey') : []
  const changes = fields.flatMap((field): Line[] => {
    const unseen = field === 'labels' ? 'it now belongs to this file' : undefined
    return [
      changeLine(field, valueAt(before, field), valueAt(spec, field), unseen),
      ...(field === 'schedule' ? [`    ${scheduleInWords}`] : []),
    ]
  })
  if (enabledChangeOf(step)) changes.push(changeLine('enabled', step.job.enabled, !step.job.enabled))
  const note = disagreement(step.job, spec)
  if (changes.length > 0) return [[yellow(`~ ${spec.key}`), dim(note ? `  (${note})` : '')], ...changes]
  return note ? [dim(`  ${spec.key} ${note}`)] : []
}

/** `unseen` is said where both sides look the same, as those of a secret do. */
export function changeLine(field: string, before: unknown, after: unknown, unseen = 'a value changes'): Line {
  const [was, is] = [shown(before), shown(after)]
  return was === is ? `    ${field}: ${unseen}` : [`    ${field}: `, red(was), ' -> ', green(is)]
}

/** By the API's path of a changed field. Of secrets, only the names. */
export function valueAt(spec: Pick<JobSpec, 'target'> & Partial<JobSpec>, field: string): unknown {
  const [section = '', name] = field.split('.')
  if (section === 'name') return spec.name ?? spec.key
  if (section !== 'target') return name ? property(property(spec, section), name) : property(spec, section)
  const [kind, target] = Object.entries(spec.target)[0] ?? []
  if (!name) return kind
  const { fileName = name, secret } = fieldAt(['target', String(kind), name]) ?? {}
  const value = property(target, fileName)
  if (name === 'url') return maskUrl(String(value))
  return secret ? Object.keys(value ?? {}) : value
}

function property(object: unknown, name: string): unknown {
  return Object.entries(object ?? {}).find(([key]) => key === name)?.[1]
}

function shown(value: unknown): string {
  return value === undefined
    ? '(default)'
    : stringifyJson(value, (_, item) => (typeof item === 'string' ? maskUrls(item) : item))
        .replace(/([{,])"(\w+)":/g, '$1 $2: ')
        .replace(/^\{ (.*)\}$/, '{ $1 }')
}
