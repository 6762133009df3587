// From the API's form of a job to the file's.

import { asGiven, fieldValue, scheduleKindOf, targetKindOf } from '../../client/definition.ts'
import type { Field } from '../../spec/index.ts'
import { CliError } from '../errors.ts'
import type { JobDefinitionFragment, ScheduleFragment, TargetFragment } from '../generated/graphql.ts'
import { exactDuration } from '../output/time.ts'
import { exceptSpec } from './except.ts'
import { fileFields } from './order.ts'
import type { JobSpec, ScheduleSpec, Secrets, TargetSpec } from './schema.ts'
import { STORED } from './stored.ts'

const OWNER_PREFIX = 'file:'

/** The label by which `--prune` knows the jobs that a file made. */
export const ownerLabel = (fileName: string) => OWNER_PREFIX + fileName
export const isOwnerLabel = (label: string) => label.startsWith(OWNER_PREFIX)

export function toSpec(job: JobDefinitionFragment, key: string, agent?: string): JobSpec {
  const labels = job.labels.filter((label) => !isOwnerLabel(label))
  return {
    key,
    name: job.name === key ? undefined : job.name,
    description: job.description ?? undefined,
    labels: labels.length > 0 ? labels : undefined,
    // Only a file's own word is repeated. Anyone else's pause must not come back when the copy is applied.
    enabled: job.filePause ? false : undefined,
    startPaused: job.enabled || job.filePause === 'OWN' ? undefined : true,
    schedule: scheduleSpec(job.schedule),
    except: exceptSpec(job.except),
    target: targetSpec(job.target, agent),
    templates: job.templates || undefined,
    policy: job.policy,
    maxRuns: job.maxRuns ?? undefined,
    expiresAt: job.expiresAt ?? undefined,
  }
}

export function scheduleSpec(schedule: ScheduleFragment): ScheduleSpec {
  const values = scheduleKindOf(schedule).fields.map((field) => {
    const value = fieldValue(asGiven(schedule), field, 'name') ?? undefined
    return [field.fileName, field.unit ? exactDuration(Number(value)) : value]
  })
  return Object.fromEntries(values)
}

export const agentOf = (target: TargetFragment) => ('agent' in target ? target.agent : undefined)

/** `agent` is written in place of the agent's name, which another may share. */
export function targetSpec(target: TargetFragment, agent?: string): TargetSpec {
  const kind = targetKindOf(target)
  const values = fileFields(kind).map((field) => [
    field.fileName,
    (field.reference === 'agent' && agent) || written(field, fieldValue(target, field, 'name')),
  ])
  return { [kind.name]: Object.fromEntries(values) }
}

function written({ secret, required, default: usual }: Field, value: unknown): unknown {
  if (value === false && usual === false) return undefined
  if (secret) return placeholders(value as string[])
  if (required && value == null) {
    throw new CliError("This token may not read a job's content. Use an editor's or an admin's.")
  }
  return value ?? undefined
}

function placeholders(names: string[]): Secrets | undefined {
  return names.length > 0 ? Object.fromEntries(names.map((name) => [name, STORED])) : undefined
}
