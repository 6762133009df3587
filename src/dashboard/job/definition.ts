import { maskUrl, maskUrls } from '../../cli/output/mask.ts'
import { fieldText, governs, scheduleKindOf, spec, targetKindOf } from '../../client/definition.ts'
import { inOrder } from '../../client/in-order.ts'
import type { Field } from '../../spec/index.ts'
import { labelsText } from '../editor/labels.ts'
import { type Definition_JobFragment as Definition, Definition_JobFragmentDoc } from '../generated/graphql.ts'
import { duration, fullTime, json, localTimes, words } from '../ui/format.ts'

/** All that a person sets on a job. ../codegen.ts makes it from the specification. */
export const DefinitionFragment = Definition_JobFragmentDoc

/** Values by their label. An unset one is empty, and so is content that the viewer may not read. */
export type Settings = Record<string, string | null | undefined>

const formats = { json, time: fullTime, seconds: (count: number) => duration(count * 1000, 4) }

function textOf(part: object, field: Field): string {
  const text = fieldText(part, field, formats)
  return field.type === 'choice' ? words(text) : text
}

export const settingsOf = (part: object, fields: Field[]): Settings =>
  Object.fromEntries(fields.map((field) => [field.label, textOf(part, field)]))

/** A setting without the passwords and query values of its URLs. A request is a method and then one URL, blanks and all. */
export const masked = (label: string, value?: string | null) =>
  label === 'Request' ? value?.replace(/(?<= ).*/s, maskUrl) : value && maskUrls(value)

export function scheduleSettings(job: Definition): Settings {
  const { schedule } = job
  // The description says all there is to say of these two.
  const fields = scheduleKindOf(schedule).fields.filter(({ name }) => name !== 'everySeconds' && name !== 'runAt')
  const plainDialect = 'dialect' in schedule && schedule.dialect === 'STANDARD' && { Dialect: null }
  const limits = spec.job.filter(({ type }) => type === 'integer' || type === 'instant')
  return {
    Schedule: localTimes(schedule.description),
    ...settingsOf(schedule, fields),
    ...plainDialect,
    ...settingsOf(job, limits),
  }
}

export function targetSettings({ target, templates }: Pick<Definition, 'target' | 'templates'>): Settings {
  const settings = settingsOf(target, inOrder(targetKindOf(target).fields, [], ['command', 'stdin']))
  settings.References = templates ? 'Filled in' : null
  if (target.__typename !== 'WebhookTarget') return settings
  const { URL: _, Method, ...rest } = settings
  return { Request: `${Method} ${target.url ?? target.origin}`, ...rest }
}

/** For the policy's fields that read better than as a label and a value. */
const PHRASES: Record<string, (policy: Definition['policy'], field: Field) => Settings> = {
  maxAttempts: ({ maxAttempts }, { label }) => ({ [label]: maxAttempts > 1 ? `Up to ${maxAttempts}` : 'Only one' }),
  retryDelaySeconds({ maxAttempts, retryDelaySeconds: first, maxRetryDelaySeconds: most }, { label }) {
    const growth = most > first ? `, doubling up to ${formats.seconds(most)}` : ''
    return { [label]: maxAttempts > 1 ? formats.seconds(first) + growth : null }
  },
  maxRetryDelaySeconds: () => ({}),
  inactivityTimeoutSeconds: (policy, field) => ({ [field.label]: textOf(policy, field) || 'Off' }),
  pauseAfterSeconds: (policy, field) => ({
    'Auto-pause': policy.pauseAfterLosses
      ? `After ${policy.pauseAfterLosses} losses ${policy.pauseAfterSeconds ? `over ${textOf(policy, field)}` : 'in a row'}`
      : 'Never',
  }),
  pauseAfterLosses: () => ({}),
}

export function policySettings({ policy, target }: Definition): Settings {
  const callsBack = target.__typename === 'WebhookTarget' && target.callback
  const fields = spec.policy
    .filter((field) => governs(field, targetKindOf(target), callsBack))
    .toSorted((a, b) => Number(a.agentsOnly ?? false) - Number(b.agentsOnly ?? false))
  return Object.assign(
    {},
    ...fields.map((field) => PHRASES[field.name]?.(policy, field) ?? settingsOf(policy, [field])),
  )
}

export function allSettings(job: Definition): Settings {
  return {
    Name: job.name,
    Description: job.description,
    Labels: labelsText(job.labels),
    'Dedupe key': job.dedupeKey,
    ...scheduleSettings(job),
    ...targetSettings(job),
    ...policySettings(job),
  }
}

/** The labels of the changed settings that hold secrets, or content that not every role may read. */
export const hiddenChanges = ({ target }: Definition, changedFields: string[]) =>
  targetKindOf(target)
    .fields.filter(
      ({ name, type, content }) => (content || type === 'secrets') && changedFields.includes(`target.${name}`),
    )
    .map(({ name, label }) => (name === 'url' ? 'Request' : label))
