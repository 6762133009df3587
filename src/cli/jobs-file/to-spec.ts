// From the API's form of a job to the file's.
import { CliError } from '../errors.ts'
import type { JobDefinitionFragment, ScheduleFragment, TargetFragment } from '../generated/graphql.ts'
import { exactDuration } from '../output/time.ts'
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
    labels: labels.length > 0 ? labels : undefined,
    // Only a file's own word is repeated. Anyone else's pause must not come back when the copy is applied.
    enabled: job.filePause ? false : undefined,
    startPaused: job.enabled || job.filePause === 'OWN' ? undefined : true,
    schedule: scheduleSpec(job.schedule),
    target: targetSpec(job.target, agent),
    policy: job.policy,
    maxRuns: job.maxRuns ?? undefined,
    expiresAt: job.expiresAt ?? undefined,
  }
}

export function scheduleSpec(schedule: ScheduleFragment): ScheduleSpec {
  if (schedule.__typename === 'OnceSchedule') return { at: schedule.runAt }
  const bounds = { startAt: schedule.startAt ?? undefined, endAt: schedule.endAt ?? undefined }
  return schedule.__typename === 'CronSchedule'
    ? { cron: schedule.expression, timezone: schedule.timezone, ...bounds }
    : { every: exactDuration(schedule.everySeconds), ...bounds }
}

export const agentOf = (target: TargetFragment) => ('agent' in target ? target.agent : undefined)

/** `agent` is written in place of the agent's name, which another may share. */
export function targetSpec(target: TargetFragment, agent?: string): TargetSpec {
  switch (target.__typename) {
    case 'CommandTarget':
      return {
        command: {
          command: readable(target.command),
          agent: agent ?? target.agent.name,
          stdin: target.stdin ?? undefined,
          env: placeholders(target.envNames),
          timeoutSeconds: target.commandTimeoutSeconds ?? undefined,
        },
      }
    case 'WebhookTarget':
      return {
        webhook: {
          url: readable(target.url),
          method: target.method,
          headers: placeholders(target.headerNames),
          payload: json(target.payload),
          timeoutSeconds: target.timeoutSeconds,
        },
      }
    case 'MessageTarget':
      return { message: { conversationId: target.conversationId, text: readable(target.text) } }
    case 'AgentTarget':
      return {
        agent: { agent: agent ?? target.agent.name, message: readable(target.message), payload: json(target.payload) },
      }
    case 'ActionTarget':
      return { action: { name: target.name, input: json(target.input) } }
    case 'WorkflowTarget':
      return { workflow: { name: target.workflow.name, input: json(target.input) } }
  }
}

const json = (value: unknown) => value ?? undefined

function placeholders(names: string[]): Secrets | undefined {
  return names.length > 0 ? Object.fromEntries(names.map((name) => [name, STORED])) : undefined
}

function readable(content: string | null | undefined): string {
  if (content == null) throw new CliError("This token may not read a job's content. Use an editor's or an admin's.")
  return content
}
