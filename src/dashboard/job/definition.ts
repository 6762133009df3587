import { maskUrl, maskUrls } from '../../cli/output/mask.ts'
import { labelsText } from '../editor/labels.ts'
import type { Definition_JobFragment as Definition } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { duration, fullTime, json, localTimes, words } from '../ui/format.ts'

/** All that a person sets on a job: what the job's page shows, the editor edits and a replacement changes. */
export const DefinitionFragment = graphql(`
  fragment Definition_job on CronJob {
    id
    version
    createdAt
    name
    labels
    dedupeKey
    maxRuns
    expiresAt
    schedule {
      __typename
      description
      ... on CronSchedule { expression timezone startAt endAt }
      ... on IntervalSchedule { everySeconds startAt endAt }
      ... on OnceSchedule { runAt }
    }
    target {
      __typename
      description
      ... on WebhookTarget { origin url method headerNames payload timeoutSeconds }
      ... on CommandTarget { agent { id name } command stdin envNames commandTimeoutSeconds: timeoutSeconds }
      ... on AgentTarget { agent { id name } message payload }
      ... on MessageTarget { conversationId text }
      ... on ActionTarget { name input }
      ... on WorkflowTarget { workflow { id name } input }
    }
    policy {
      missed
      overlap
      jitterSeconds
      maxAttempts
      claimTimeoutSeconds
      silenceTimeoutSeconds
      inactivityTimeoutSeconds
      pauseAfterLosses
      pauseAfterSeconds
    }
  }
`)

/** Values by their label. An unset one is empty, and so is content that the viewer may not read. */
export type Settings = Record<string, string | null | undefined>

const time = (at?: string | null) => at && fullTime(at)
const seconds = (count?: number | null) => (count ? duration(count * 1000, 4) : null)

/** A setting without the passwords and query values of its URLs. A request is a method and then one URL, blanks and all. */
export const masked = (label: string, value?: string | null) =>
  label === 'Request' ? value?.replace(/(?<= ).*/s, maskUrl) : value && maskUrls(value)

export function scheduleSettings({ schedule, maxRuns, expiresAt }: Definition): Settings {
  return {
    Schedule: localTimes(schedule.description),
    ...('expression' in schedule && { Expression: schedule.expression, 'Time zone': schedule.timezone }),
    ...('startAt' in schedule && { Starts: time(schedule.startAt), Ends: time(schedule.endAt) }),
    'Run limit': maxRuns?.toString(),
    Expires: time(expiresAt),
  }
}

export function targetSettings({ target }: Definition): Settings {
  switch (target.__typename) {
    case 'WebhookTarget':
      return {
        Request: `${target.method} ${target.url ?? target.origin}`,
        Headers: target.headerNames.join(', '),
        Timeout: seconds(target.timeoutSeconds),
        Payload: json(target.payload),
      }
    case 'CommandTarget':
      return {
        Runner: target.agent.name,
        Environment: target.envNames.join(', '),
        Timeout: seconds(target.commandTimeoutSeconds),
        Command: target.command,
        'Standard input': target.stdin,
      }
    case 'AgentTarget':
      return { Agent: target.agent.name, Prompt: target.message, Payload: json(target.payload) }
    case 'MessageTarget':
      return { Conversation: target.conversationId, Text: target.text }
    case 'ActionTarget':
      return { Action: target.name, Input: json(target.input) }
    case 'WorkflowTarget':
      return { Workflow: target.workflow.name, Input: json(target.input) }
  }
}

export function policySettings({ policy, target }: Definition): Settings {
  return {
    'If missed': words(policy.missed),
    'On overlap': words(policy.overlap),
    Jitter: seconds(policy.jitterSeconds),
    Attempts: `Up to ${policy.maxAttempts}`,
    'Auto-pause': policy.pauseAfterLosses
      ? `After ${policy.pauseAfterLosses} losses over ${seconds(policy.pauseAfterSeconds) ?? 'any time'}`
      : 'Never',
    ...('agent' in target && {
      'Claim timeout': seconds(policy.claimTimeoutSeconds),
      'Silence timeout': seconds(policy.silenceTimeoutSeconds),
      'Inactivity timeout': seconds(policy.inactivityTimeoutSeconds) ?? 'Off',
    }),
  }
}

export function allSettings(job: Definition): Settings {
  return {
    Name: job.name,
    Labels: labelsText(job.labels),
    'Dedupe key': job.dedupeKey,
    ...scheduleSettings(job),
    ...targetSettings(job),
    ...policySettings(job),
  }
}
